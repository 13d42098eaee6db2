"""The normal form: polynomials in atoms, and the rules that build each kind of atom.

The rules call one another, as atoms nest: a power needs a sign, and the sign of a sum needs its terms rebuilt. So these
modules import each other whole (`from derive.prove.normal import signs`), and never a name from one another. `form`,
`factors` and `extensions` lie below that recursion, and `grids` above it.
"""
