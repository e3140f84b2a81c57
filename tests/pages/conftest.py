from support.browser import browser, visit  # noqa: F401
from support.fixtures import _empty_folder, model  # noqa: F401
