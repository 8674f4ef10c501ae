import copy

import pytest

from custody_sdk import models
from custody_sdk._model import joined, one_of

decision = one_of(models.Allowed, models.Quarantined, models.Denied)


def test_a_newer_servers_field_is_kept():
    json = {"verdict": "ALLOW", "id": "m", "entry": 1, "addedLater": {"a": 1}}
    allowed = decision(json)
    assert (type(allowed), allowed.id, allowed.added_later) == (models.Allowed, "m", {"a": 1})
    assert allowed.to_dict() == json
    assert copy.deepcopy(allowed) == allowed


def test_a_newer_servers_verdict_passes_for_no_known_one():
    unknown = decision({"verdict": "DEFER", "id": "m", "entry": 1})
    assert (type(unknown), unknown.verdict) == (models.Model, "DEFER")


def test_a_denial_has_no_id():
    with pytest.raises(AttributeError, match="Denied has no field 'id'"):
        _ = decision({"verdict": "DENY"}).id


def test_a_result_prints_with_the_names_of_its_attributes():
    assert repr(models.Denied({"nearMatches": ["a"]})) == "Denied(near_matches=['a'])"


def test_the_pages_of_a_document_are_joined():
    pages = [{"user": "u", "memories": [1], "next": "a"}, {"user": "u", "memories": [2], "next": None}]
    assert joined(pages) == {"user": "u", "memories": [1, 2], "next": None}
