"""Bounds on input, far above real use. Each is checked before the memory is taken."""

MAX_LINE = 16_000_000  # characters of a line, or of a row with quoted line breaks
MAX_TOKENS = 1_000_000  # of one document
MAX_LABELS = 100_000
MAX_LABEL_LENGTH = 1_000
MAX_COLUMNS = 2**21  # of a table or a count file
MAX_WORDS = 10_000_000  # distinct words of a text corpus
MAX_DOCUMENTS = 20_000_000  # held in memory at once; a stream may be longer
MAX_ENTRIES = 500_000_000  # non-zero values held in memory at once
MAX_FILES = 2_000_000  # and folders, within a folder
MAX_DEPTH = 20  # of folders within a folder
MAX_FILE = 1_000_000_000  # bytes of a PDF or a Word file
MAX_MAIL_OR_PAGE = 150_000_000  # bytes of one mail with its attachments, or of a web page
MAX_UNPACKED = 60_000_000  # bytes of a Word file's XML
MAX_PAGES = 10_000  # of a PDF
MAX_NESTING = 200  # of lists and objects, in JSON that spans lines

# Beyond an allowance, a compressed file may grow by at most MAX_EXPANSION times.
MAX_EXPANSION = 500
ALLOWANCE = 32 * 2**20
RDA_ALLOWANCE = 8 * 2**30  # dense columns of zeros, which aren't kept
