"""Forms to typed terms. Each module gives their meaning to one family of forms."""

from derive.meaning.building import arithmetic, binders, derivatives, names, probability
from derive.meaning.building.builder import Builder, Memo, build, rebuild
from derive.meaning.building.guesses import Guesses
