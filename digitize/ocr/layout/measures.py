"""The few measures that every step of layout shares. Lengths are in cores."""

#: Two edges this near are flush, and two lines this near are level.
FLUSH = 0.65
#: An indent is at least this deep, and a gutter at least this wide.
INDENT = 1.0
#: Things this near belong together.
NEAR = 2.5
#: No space between words is as wide as this, nor a paragraph's indent, nor the pitch of lines.
FAR = 5.0
#: Lines of one paragraph, in ordinary leading, are no further apart than this.
LOOSE_PITCH = 3.5
#: Lines of running text are this wide, or half as wide if they fill their column.
PROSE_WIDTH = 17.0
#: Type is smaller than other type at this share of its size.
SMALLER = 0.88
#: Type is larger, and lines are further apart, by this factor.
LARGER = 1.2
#: By this factor it is a headline's, whatever it says.
MUCH_LARGER = 1.45
#: Two lengths are alike if the shorter is this share of the longer.
ALIKE = 0.72
#: What this share of a column's rows have, the column has.
MOST = 0.7
#: Fewer lines than this are too few to show a pattern.
SEVERAL = 3


def alike(*lengths: float) -> bool:
    return min(lengths) >= ALIKE * max(lengths)
