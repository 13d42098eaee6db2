"""The source of one function, from a formula whose arguments are settled."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from derive import terms as t
from derive.codegen.arguments import Binding
from derive.codegen.emit.inputs import Input
from derive.codegen.emit.module import Definition, function_text
from derive.codegen.emit.names import Namespace, identifier
from derive.codegen.errors import Unsupported
from derive.codegen.lowering.parameters import Declarations
from derive.codegen.lowering.ranges import Range
from derive.codegen.lowering.translation import Translator
from derive.codegen.tensors.nodes import Array
from derive.codegen.tensors.shortcuts import shortened
from derive.codegen.tensors.stability import stabilised


def write_function(
    binding: Binding, name: str, summary: str, notes: Sequence[str], fixed: Mapping[t.Var, int], is_final: bool
) -> str:
    """Where it `is_final`, the `fixed` sizes are written as their numbers."""
    terms, namespace = list(binding.terms.values()), Namespace()
    declarations = Declarations([*terms, *binding.arguments], binding.assumptions)
    variables = dict.fromkeys([*binding.arguments, *t.variables(*terms, *binding.arguments)])
    running = {subscript.index for subscript in binding.subscripts}
    parameters = {
        v: declarations.parameter(v, namespace.claim(identifier(v.name))) for v in variables if v not in running
    }
    for size, count in fixed.items():
        parameters[size] = replace(parameters[size], name=str(count) if is_final else size.name, fixed=count)
    has_matrices = any(part.shape for term in (*terms, *binding.arguments) for part in term.walk())
    translator = Translator(declarations, parameters, broadcasts=not (has_matrices or binding.subscripts))
    inputs = tuple(
        Input(
            parameters[v],
            tuple(translator.sizes(v)),
            _description(v),
            translator.is_broadcast(v),
            v.name in binding.guessed,
        )
        for v in binding.arguments
    )
    results = {key: _result(translator, term, binding.subscripts) for key, term in binding.terms.items()}
    names = {form: identifier(latex) for form, latex in translator.defined.items() if "(" not in latex}
    return function_text(Definition(name, summary, tuple(notes), inputs, results, names, namespace))


def _result(translator: Translator, term: t.Term, subscripts: Sequence[t.Range]) -> Array:
    leading = []
    for subscript in subscripts:
        if subscript.low is None or subscript.high is None:
            raise Unsupported(f"{subscript.index.name} needs a finite range")
        span = Range.between(translator.entry(subscript.low), translator.entry(subscript.high))
        translator = translator.counting(subscript.index, span.value)
        leading.append(span.index)
    array = translator.array(term)
    return Array((*leading, *array.axes), shortened(stabilised(array.body)))


def _description(variable: t.Var) -> str:
    words = {t.POSITIVE: "positive", t.NONNEGATIVE: "not negative", t.UNIT_INTERVAL: "between 0 and 1"}
    traits = [trait.replace("unit", "of unit length") for trait in variable.traits]
    return ", ".join(traits + ([words[variable.domain]] if variable.domain in words else []))
