"""A vocabulary in SKOS: its concepts' names in one language, and their tree."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from cflda.formats.notes import listed, note
from cflda.formats.source import Source

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
_TEXTS = ("prefLabel", "altLabel", "definition", "scopeNote")
_SYNTAXES = {".ttl": "ttl", ".n3": "n3", ".nt": "nt", ".jsonld": "jsonld"}
_SYNTAXES |= dict.fromkeys((".rdf", ".owl", ".xml"), "rdf")
_TURTLE = re.compile(rb"^\s*(@prefix|@base|PREFIX)\s.*<|<[^>]*/skos/core#", re.MULTILINE)
_XML = re.compile(rb"<(\w+:)?RDF\b")
_BASE = "urn:cflda:"  # for a file whose addresses are relative

Texts = dict[str, list[str]]  # by language, which may be ""


class Concept(NamedTuple):
    """`name` is None for a concept that has been withdrawn."""

    name: str | None
    other_names: list[str]
    notes: list[str]
    parents: list[str]  # their URIs


def syntax_of(source: Source) -> str | None:
    """The usual suffix of the RDF that a file holds, or None if it is no RDF."""
    if _XML.search(source.head):
        return "rdf"
    return _SYNTAXES.get(source.suffix) or ("ttl" if _TURTLE.search(source.head) else None)


def read_concepts(
    source: Source, language: str | None, known: Collection[str] = ()
) -> dict[str, Concept]:
    """By URI. With no `language`, it is that of the `known` names, or else the file's commonest."""
    texts: dict[str, dict[str, Texts]] = {kind: defaultdict(dict) for kind in _TEXTS}
    parents: dict[str, list[str]] = defaultdict(list)
    withdrawn, schemes = set(), set()
    for subject, predicate, value, tag in _statements(source):
        kind = predicate.removeprefix(_SKOS)
        if kind in texts:
            texts[kind][subject].setdefault(tag, []).append(" ".join(value.split()))
        elif kind in ("broader", "narrower"):
            child, parent = (subject, value) if kind == "broader" else (value, subject)
            parents[child].append(parent)
        elif predicate == _DEPRECATED and value in ("true", "1"):
            withdrawn.add(subject)
        elif value in (f"{_SKOS}ConceptScheme", f"{_SKOS}Collection"):
            schemes.add(subject)
    names = {uri: own for uri, own in texts["prefLabel"].items() if uri not in schemes}
    if not names:
        raise source.error("it has no concept with a skos:prefLabel")
    language = _language(source, language, names, texts["altLabel"], known)

    def in_language(kind: str, uri: str) -> list[str]:
        own = texts[kind].get(uri, {})
        return own.get(language) or own.get("", [])

    def name(uri: str) -> str:
        """A concept with no name in the language keeps another one."""
        return min(
            in_language("prefLabel", uri) or names[uri].get("en") or min(names[uri].items())[1]
        )

    live = names.keys() - withdrawn
    return {
        uri: Concept(
            name(uri) if uri in live else None,
            in_language("altLabel", uri),
            in_language("definition", uri) or in_language("scopeNote", uri),
            sorted(live.intersection(parents.get(uri, ()))),
        )
        for uri in names
    }


def _statements(source: Source) -> Iterator[tuple[str, str, str, str]]:
    """Each one's subject, predicate and object, and the object's language without its region."""
    from pyoxigraph import RdfFormat, parse

    syntax = RdfFormat.from_extension(syntax_of(source) or "")
    content = source.stream.read().removeprefix(b"\xef\xbb\xbf")
    try:
        for subject, predicate, value, _ in parse(content, syntax, base_iri=_BASE, lenient=True):
            tag = (getattr(value, "language", None) or "").partition("-")[0].lower()
            yield getattr(subject, "value", ""), predicate.value, getattr(value, "value", ""), tag
    except SyntaxError as fault:
        raise source.error(f"it isn't valid {syntax}: {fault.msg}", fault.lineno) from None


def _language(
    source: Source,
    asked: str | None,
    names: dict[str, Texts],
    other_names: dict[str, Texts],
    known: Collection[str],
) -> str:
    counts = Counter(tag for own in names.values() for tag in own)
    languages = sorted(filter(None, counts))
    if asked is not None:
        if (asked := asked.lower().replace("_", "-").partition("-")[0]) not in counts and languages:
            raise source.error(f"it has no names in {asked!r}, only in {listed(languages, 10)}")
        return asked
    matches = Counter(tag for own in names.values() for tag in own if own[tag][0] in known)
    others = Counter(tag for own in other_names.values() for tag in own)
    chosen = max(
        sorted(counts), key=lambda tag: (matches[tag], counts[tag], others[tag], tag == "en")
    )
    if len(languages) > 1 and not matches:
        choice = f"--label-language chooses among {listed(languages, 10)}"
        note(source.name, f"The labels have their names in {chosen!r}. {choice}.")
    return chosen
