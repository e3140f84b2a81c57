from support.fixtures import _empty_folder, model  # noqa: F401
