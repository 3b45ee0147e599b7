import json

import pytest

from annotation.engine.schemes import BUILT_IN, DIRECT_ASSESSMENT, ESA, MQM, VILAR, Scheme, Tag
from workbench.core.errors import InputError


def scheme(*categories, **fields):
    return Scheme.from_record({"name": "Ours", "categories": list(categories), **fields})


@pytest.mark.parametrize("name", BUILT_IN)
def test_two_keys_reach_every_category_and_no_keys_begin_another(name):
    keys = [category.keys for category in BUILT_IN[name].by_path.values()]
    assert all(len(one) <= 2 for one in keys)
    assert all(sum(other.startswith(one) for other in keys) == 1 for one in keys)


def test_the_vilar_tree_has_its_fifteen_leaves():
    leaves = [sum(not node.children for node in main.walk()) for main in VILAR.categories]
    assert leaves == [2, 4, 6, 2, 1]
    assert VILAR.by_path["Missing words/Filler words"].side == "source"
    assert not VILAR.weighted


@pytest.mark.parametrize(
    ("category", "severity", "weight"),
    [
        ("Accuracy/Omission", "Major", 5),
        ("Style", "Minor", 1),
        ("Style", "", 1),
        ("Style", "Neutral", 0),
        ("Fluency/Punctuation", "Minor", 0.1),
        ("Fluency/Punctuation", "Major", 5),
        ("Non-translation", "Minor", 25),
    ],
)
def test_mqm_weights(category, severity, weight):
    assert MQM.weight(Tag("output", 0, 1, category, severity)) == weight


def test_missing_keys_come_from_the_labels_and_give_way_to_named_ones():
    ours = scheme({"label": "Grammar", "children": [{"label": "Gender"}]}, {"label": "语序", "key": "g"})
    assert [category.keys for category in ours.by_path.values()] == ["rr", "rg", "g"]


def test_children_inherit_a_weight_in_a_scheme_without_severities():
    ours = scheme({"label": "Meaning", "weight": 3, "children": [{"label": "Negation"}]})
    assert ours.weighted
    assert ours.weight(Tag("output", 0, 1, "Meaning/Negation")) == 3


def test_extending_leaves_the_original_alone():
    wider = MQM.extended(["fluency/Display", "New/Deep"])
    assert wider.by_path.keys() - MQM.by_path.keys() == {"Fluency/Display", "New", "New/Deep"}
    assert "Display" not in json.dumps(MQM.record)


def nested(depth):
    return {"label": "A", "children": [nested(depth - 1)] if depth > 1 else []}


@pytest.mark.parametrize(
    ("categories", "message"),
    [
        ([], "no categories"),
        (["A"], "must be a JSON object"),
        ([{"name": "A"}], "unknown field 'name'"),
        ([{"label": " "}], "must be text"),
        ([{"label": "A\tB"}], "one line"),
        ([{"label": "A/B"}], "slash"),
        ([{"label": "A"}, {"label": "a"}], "'a' is taken"),
        ([{"label": "No-error"}], "is taken"),
        ([{"label": "A", "key": "x"}, {"label": "B", "key": "x"}], "key 'x' of 'B' is taken"),
        ([{"label": "A", "key": "x", "children": [{"label": "B", "key": "x"}]}], "'A/B' is taken"),
        ([{"label": "A", "key": ["x"]}], "not one small letter"),
        ([{"label": "A", "side": "left"}], "side of 'A'"),
        ([{"label": "A", "automatic": "guess"}], "automatic class"),
        ([{"label": "A", "automatic": "missing"}], '"side": "source"'),
        ([{"label": "A", "automatic": "extra", "side": "source"}], '"side": "output"'),
        ([{"label": "A", "weight": float("nan")}], "weight of 'A'"),
        ([{"label": "A", "weight": {"Major": 2}}], "Add it to the severities"),
        ([{"label": "A", "children": {}}], "must be a list"),
        ([{"label": f"A{n}"} for n in range(37)], "more than the 36 keys"),
        ([nested(5)], "too deep"),
    ],
)
def test_a_faulty_scheme_is_refused_with_its_cause(categories, message):
    with pytest.raises(InputError, match=message):
        scheme(*categories)


@pytest.mark.parametrize(("text", "message"), [('{\n"name" 1}', "line 2"), ("[" * 50_000, "no scheme")])
def test_text_that_is_not_json_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Scheme.from_json(text)


def test_spans_severities_and_a_scale_combine_freely():
    assert (ESA.has_spans, ESA.categories, ESA.weight(Tag("missing", 0, 0, "", "Major"))) == (True, (), 5)
    assert [anchor.value for anchor in ESA.scale.anchors] == [0, 33, 66, 100]
    assert not DIRECT_ASSESSMENT.has_spans
    assert Scheme.from_record({**VILAR.record, "scale": {"low": 1, "high": 5}}).scale == (1, 5, ())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"scale": {"low": 5, "high": 5}}, "high end must be a whole number from 6"),
        ({"scale": {"anchors": [{"value": 101, "label": "x"}]}}, "anchor's value must be"),
        ({"scale": {}, "omission_mark": True}, "omission mark needs severities"),
        ({"scale": {}, "show_reference": "no"}, "must be true or false"),
    ],
)
def test_a_faulty_scale_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        Scheme.from_record({"name": "Ours", **fields})
