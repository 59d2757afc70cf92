"""The one array type. Shapes and element types are stated where an array is made."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
