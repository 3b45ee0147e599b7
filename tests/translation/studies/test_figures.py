from itertools import combinations

from translation.engine.studies.figures import LABEL_HEIGHT, LETTER_WIDTH, scatter
from workbench.web.charts import chart_svg


def test_labels_of_points_in_one_place_do_not_cover_each_other():
    points = [{"name": f"N{number}", "x": 1, "y": 1} for number in range(10)]
    spec = scatter(points, ("x", "Links"), ("y", "BLEU"))
    for one, other in combinations(spec["data"]["values"], 2):
        apart = abs(one["dx"] - other["dx"]) / (2 * LETTER_WIDTH), abs(one["dy"] - other["dy"]) / LABEL_HEIGHT
        assert max(apart) > 0.98
    assert all(f">{point['name']}<" in chart_svg(spec) for point in points)
