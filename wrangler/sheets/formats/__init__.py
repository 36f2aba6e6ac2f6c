"""Excel's number formats: the text that a number shows as, and the number that shows as a text."""

from wrangler.sheets.formats.codes import BUILT_IN, TRUTH, number_format
from wrangler.sheets.formats.dates import serial_of

__all__ = ["BUILT_IN", "TRUTH", "number_format", "serial_of"]
