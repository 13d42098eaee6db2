"""The normal form: polynomials in atoms, and the rules that build each kind of atom."""
