"""What a document says around each relation: a symbol table of facts, and the role that the relation plays."""
