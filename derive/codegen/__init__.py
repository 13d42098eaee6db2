"""A formula goes in; a NumPy function and its source come out. See docs/code.md."""

from derive.codegen.errors import Unsupported
from derive.codegen.functions import Generated, function
