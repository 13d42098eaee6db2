"""Whether the words before a result only announce it.

"Solving gives" does. "With a ridge penalty the solution is" changes the problem in a way that we cannot model, and so
may any word that is not listed here.
"""

from __future__ import annotations

import re

_JOINING = (
    "a an the its their this that these it them both we us you which whose where with and so then thus hence therefore"
    " whence finally now just simply of for to at in by from over on as after out back together is are be has have can"
    " will if let"
)
_DERIVING = (
    "gives give giving given yields yield yielding get gets obtain obtains obtained find finds found follows leads"
    " becomes equals reads satisfies satisfy results arrive left solve solves solving solved set sets setting equate"
    " equating differentiate differentiating substitute substituting plugging putting rearranging rearrange completing"
    " complete multiplying combining collecting comparing eliminating iterating unrolling induction using use applying"
    " minimise minimize minimising minimizing minimised minimized maximise maximize maximising maximizing maximised"
    " maximized vanishes attained occurs smallest largest greatest least zero respect little some algebra taking"
    " put trying inserting dividing"
)
_MATHEMATICS = (
    "solution solutions root roots equation equations system pair recurrence recursion condition conditions first"
    " order derivative derivatives partial gradient stationarity stationary critical point points minimum maximum"
    " optimum optimal minimiser minimizer maximiser maximizer best estimate estimates estimator estimators mle map"
    " normal squares square general positive unique exact closed form posterior prior likelihood log logs"
    " distribution"
    " density mean variance covariance precision parameters bayes rule theorem eigenvalue eigenvalues coefficients"
    " value values terms taylor polynomial series expansion degree two three about m step logarithm logarithms"
    " characteristic auxiliary euler lagrange lagrangian motion coordinate coordinates expected expectation probability"
)
_KNOWN = frozenset(f"{_JOINING} {_DERIVING} {_MATHEMATICS}".split())
# The subject may be any noun: "the demands are", "the half width is". But "the trial solution" is no solution.
_SUBJECT = re.compile(r"\b(?:the|its|their) (?:[a-z]+ )?([a-z]+) (?:is|are)\W*$")


def only_announces(lead: str) -> bool:
    lead = " ".join(re.sub(r"@\d+|'s\b|(?<=solving) for the \w+", " ", lead.lower()).split())
    if (subject := _SUBJECT.search(lead)) and subject[1] not in _KNOWN:
        lead = lead[: subject.start()]
    return _KNOWN.issuperset(re.findall(r"[^\W\d_]+", lead))
