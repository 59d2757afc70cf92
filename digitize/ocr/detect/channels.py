"""What the detector's network takes and gives. Both are in cells of 4 x 4 pixels.

It takes a cell's 16 tones, from -1 for black to 1 for white, and gives the 16 channels below.
"""

CELL = 4
#: Its deepest layers have one place for a square of this many pixels.
STRIDE = 64
CHANNELS = 16

#: For each quarter of a cell, the logit that it is in a band: the middle half of a line's core.
BAND = slice(0, 4)
#: For each quarter, how many cores it lies under the band's middle, times OFFSET_GAIN.
OFFSET = slice(4, 8)
#: The logarithm of the core over USUAL_CORE, times CORE_GAIN.
LOG_CORE = 8
#: Logits. LIGHT is light print on a dark ground.
PICTURE, LEVEL_RULE, UPRIGHT_RULE, LIGHT = 9, 10, 11, 12
#: Logits for print that is turned this far counter-clockwise.
TURNED_90, TURNED_180, TURNED_270 = 13, 14, 15

#: The gains spread the two measures over the logits' range, since all share one 8-bit scale.
OFFSET_GAIN, CORE_GAIN = 8.0, 3.0
USUAL_CORE = 10.0
