"""The order in which rules are tried, which is the teaching. The rules of one group may share a step."""

from __future__ import annotations

from derive.rewrite.rule import Rule
from derive.rewrite.rules import (
    algebra,
    cases,
    derivatives,
    finishing,
    integrals,
    limits,
    models,
    moments,
    posteriors,
    preparing,
    series,
    substitutions,
)

Group = tuple[Rule, ...]


def _each(*entries: Rule | Group) -> tuple[Group, ...]:
    return tuple(entry if isinstance(entry, tuple) else (entry,) for entry in entries)


_MODELS = _each(
    preparing.found_above,
    (models.information, models.divergence, models.joint_entropy),
    (models.normal_entropy, models.binary_entropy, models.entropy),
    (models.own_density, models.moment_given_parameters, models.posterior_moment),
    models.through_parameter,
    models.known_factors_out,
    models.given_parameters,
    (models.normal_conditioning, models.normal_density),
    models.over_posterior,
    models.normal_mixture,
    (posteriors.dirichlet, posteriors.bayes),
    posteriors.densities,
    posteriors.kernel,
    posteriors.complete_square,
    posteriors.recognise,
    (models.marginalise, models.joint_density),
    models.conditional_variance,
    models.conditional_by_definition,
)
_PREPARING = _each(
    preparing.square_put_back,
    preparing.density,
    preparing.logarithms,
    preparing.norm_as_product,
    (moments.two_outcomes, moments.centred_sum),
    preparing.shorter_body,
    (preparing.cofactors, preparing.small_determinant),
)
_DERIVATIVES = _each(
    derivatives.term_by_term,
    derivatives.one_term,
    (
        derivatives.power,
        derivatives.log_determinant_of_product,
        derivatives.trace_of_inverse,
        derivatives.determinant,
        derivatives.standard,
        derivatives.by_entries,
        derivatives.inverse,
        derivatives.chain,
        derivatives.varying_power,
        derivatives.constant_vector,
        derivatives.quotient,
        derivatives.product,
        derivatives.quadratic_of_vector,
        derivatives.brackets,
        derivatives.linear_form,
        derivatives.form_of_inverse,
        derivatives.quadratic_form,
        derivatives.trace,
        derivatives.upper_limit,
    ),
    (derivatives.split_sum, derivatives.shared_factor),
    preparing.definition,
)
_MOMENTS = _each(
    moments.cochran,
    (moments.constants_out, moments.moment_of_squares, moments.linearity, moments.uncorrelated, moments.variances_add),
    moments.by_logarithm,
    moments.trace_trick,
    moments.mean_square,
    moments.bilinear,
    preparing.inner_definitions,
    moments.independent_factors,
    (moments.tower, moments.total_variance),
    (moments.known_mean, moments.known_variance, moments.higher_moment, moments.mean_of_entry, moments.mean_log_share),
    moments.by_moments,
    moments.brackets,
    moments.law_of_sum,
    (moments.as_sum, moments.as_integral),
)
_SUMS_AND_INTEGRALS = _each(
    cases.over_event,
    (series.equal_terms, series.written_out, integrals.constant),
    substitutions.centred,
    integrals.even,
    integrals.split_range,
    cases.by_position,
    integrals.constants_out,
    (series.binomial_as_factorials, series.factorials_as_binomial),
    series.falling_factorials,
    series.absorb,
    series.shift,
    (series.gather, integrals.gather),
    substitutions.complete_square,
    (substitutions.standardise, substitutions.to_gamma),
    (substitutions.to_beta, substitutions.to_unit_interval),
    series.as_derivative,
    (
        series.geometric_series,
        series.geometric_sum,
        series.geometric_differentiated,
        series.exponential_series,
        series.binomial_theorem,
        series.binomial_series,
        series.logarithmic_series,
        series.power_sum,
        series.telescope,
        integrals.odd,
        integrals.gaussian,
        integrals.gaussian_moment,
        integrals.gamma,
        integrals.beta,
        substitutions.gaussian_in_space,
    ),
    substitutions.inner_function,
    integrals.by_parts,
    (integrals.partial_fractions, series.partial_fractions, integrals.double_angle, integrals.polynomial),
    (integrals.linear, integrals.term_by_term, series.term_by_term),
    integrals.fundamental_theorem,
    integrals.limits_put_in,
    limits.hopital,
    preparing.value_put_in,
)

WORKING = (*_MODELS, *_PREPARING, *_DERIVATIVES, *_MOMENTS, *_SUMS_AND_INTEGRALS)
ON_THE_WHOLE: Group = (integrals.come_back,)  # tried on the whole term, before each step
LAST_RESORT: Group = (preparing.by_the_prover,)
FINISHING = _each(
    cases.one_table,
    finishing.inverse_cancels,
    finishing.trace_cancels,
    finishing.trace_of_outer_product,
    finishing.gamma_of_half,
    finishing.gamma_recurrence,
    finishing.gamma_of_whole_number,
    finishing.simplify,
    finishing.one_power,
    finishing.factors_out,
    posteriors.normal_form,
)
ON_THE_WAY = _each(finishing.inverse_cancels, finishing.simplify_much)  # for a term that is no result yet
# These have no order: `search` tries them all.
ALGEBRA: Group = (
    algebra.definitions,
    algebra.assumption,
    algebra.densities,
    algebra.logarithms,
    algebra.norms,
    algebra.entries,
    algebra.diagonal,
    algebra.cancel,
    algebra.reversal,
    algebra.determinant,
    algebra.orthogonal_determinant,
    algebra.cyclic_trace,
    algebra.linear_trace,
    algebra.beside_inverse,
    algebra.into_bracket,
    algebra.brackets,
    algebra.term_by_term,
    algebra.exchange,
    algebra.delta,
    algebra.into_sum,
    algebra.squares,
    algebra.common_factors,
    algebra.recognise,
)
