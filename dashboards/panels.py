"""The kinds of panel. Each needs a description, a unit, and the text that shows when it has no data."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, dashboard, heatmap, prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common as kinds
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.heatmap import HeatmapColorMode
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

Panel = stat.Panel | timeseries.Panel | table.Panel | heatmap.Panel

SOURCE = kinds.DataSourceRef(type_val="prometheus", uid="${datasource}")

RATIO = "percentunit"
COUNT = "short"
SECONDS = "s"

TALL = 11  # Rows of the grid, for a panel with many lines in its legend or table.

WHO = "{{service_name}}/{{agent}}"
PROBED = "{{model}} at {{endpoint}}"

_HEADINGS = {"service_name": "Service", "k": "k"}


@dataclass(frozen=True)
class Line:
    expr: str
    legend: str
    dashed: bool = False  # For a bound, a baseline or a goal.
    exemplars: bool = False


@dataclass(frozen=True)
class Column:
    heading: str
    expr: str
    unit: str = RATIO


def tile(
    title: str,
    description: str,
    expr: str,
    legend: str = "",
    *,
    empty: str,
    unit: str = RATIO,
    width: int = 4,
    colours: Mapping[float, str] | None = None,
) -> stat.Panel:
    """The present value of each series. `colours` holds the value at which each colour starts."""
    steps = [model.Threshold(None, "text"), *(model.Threshold(*step) for step in (colours or {}).items())]
    panel = (
        stat.Panel()
        .with_target(_query(0, expr).legend_format(legend or title).instant())
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .text_mode(kinds.BigValueTextMode.VALUE_AND_NAME if legend else kinds.BigValueTextMode.VALUE)
        .graph_mode(kinds.BigValueGraphMode.NONE)
        .wide_layout(False)
        .thresholds(dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps))
    )
    if unit == RATIO:
        panel.decimals(1)
    _describe(panel, title, description, unit, empty, width, height=4)
    return panel


def chart(
    title: str,
    description: str,
    *lines: Line,
    empty: str,
    unit: str = RATIO,
    width: int = 12,
    stacked: bool = False,
) -> timeseries.Panel:
    panel = (
        timeseries.Panel()
        .legend(common.VizLegendOptions().show_legend(True).placement(kinds.LegendPlacement.BOTTOM))
        .tooltip(
            common.VizTooltipOptions().mode(kinds.TooltipDisplayMode.MULTI).sort(kinds.SortOrder.DESCENDING)
        )
        .axis_soft_min(0)
        .line_width(2)
    )
    if stacked:
        panel.stacking(common.StackingConfig().mode(kinds.StackingMode.NORMAL)).fill_opacity(40).line_width(1)
    for index, line in enumerate(lines):
        panel.with_target(
            _query(index, line.expr).legend_format(line.legend).exemplar(line.exemplars).range()
        )
        if line.dashed:
            dashes = {"lineStyle": {"fill": "dash", "dash": [6, 6]}, "lineWidth": 1}
            panel.override_by_query(
                ascii_uppercase[index],
                [model.DynamicConfigValue(f"custom.{key}", dashes[key]) for key in dashes],
            )
    _describe(panel, title, description, unit, empty, width, height=8)
    return panel


def listing(
    title: str,
    description: str,
    labels: str,
    *columns: Column,
    empty: str,
    width: int = 12,
    worst_first: bool = False,
    link: dashboard.DashboardLink | None = None,
) -> table.Panel:
    """A row for each value of `labels`, which every column's query must have, and no others."""
    headings = {label: _HEADINGS.get(label, label.capitalize()) for label in labels.split(", ")}
    last_label = list(headings.values())[-1]
    panel = table.Panel().min_width(60).cell_height(kinds.TableCellHeight.SM)
    for index, column in enumerate(columns):
        panel.with_target(_query(index, column.expr).format(PromQueryFormat.TABLE).instant())
        headings[f"Value #{ascii_uppercase[index]}"] = column.heading
    # Without this, an empty cell would show the advice that is meant for an empty table.
    panel.override_by_regexp(".*", [model.DynamicConfigValue("noValue", "-")])
    # The table's unit reaches labels that look like numbers too, and their links: k = 3 would be 300%.
    panel.override_by_field_type("string", [model.DynamicConfigValue("unit", "string")])
    for column in columns:
        style = {"unit": column.unit, "decimals": 1 if column.unit == RATIO else None}
        panel.override_by_name(
            column.heading, [model.DynamicConfigValue(key, value) for key, value in style.items() if value]
        )
    if link:
        panel.override_by_name(last_label, [model.DynamicConfigValue("links", [link.build()])])
    if worst_first:
        panel.sort_by([common.TableSortByFieldState().display_name(columns[0].heading).desc(True)])
    layout = {
        "excludeByName": {"Time": True},
        "indexByName": {name: index for index, name in enumerate(headings)},
        "renameByName": headings,
    }
    panel.with_transformation(model.DataTransformerConfig("merge", options={}))
    panel.with_transformation(model.DataTransformerConfig("organize", options=layout))
    _describe(panel, title, description, columns[0].unit, empty, width, height=8)
    return panel


def heat_map(title: str, description: str, expr: str, *, empty: str, width: int = 12) -> heatmap.Panel:
    """`expr` gives cumulative shares by `le`."""
    panel = (
        heatmap.Panel()
        .with_target(
            _query(0, expr).format(PromQueryFormat.HEATMAP).legend_format("{{le}}").exemplar(True).range()
        )
        .max_data_points(60)
        .calculate(False)
        .color(
            heatmap.HeatmapColorOptions()
            .mode(HeatmapColorMode.SCHEME)
            .scheme("Blues")
            .fill("blue")
            .steps(32)
            .exponent(0.5)
        )
        .cell_values(heatmap.CellValues().unit(RATIO))
        .y_axis(heatmap.YAxisConfig().axis_label("Stability, at most").unit("none"))
        .tooltip(heatmap.HeatmapTooltip().mode(kinds.TooltipDisplayMode.SINGLE))
        .exemplars_color("rgba(255,0,255,0.7)")
        .show_legend()
    )
    _describe(panel, title, description, RATIO, empty, width, height=8)
    return panel


def _query(index: int, expr: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().datasource(SOURCE).ref_id(ascii_uppercase[index]).expr(expr)


def _describe(
    panel: Panel, title: str, description: str, unit: str, empty: str, width: int, height: int
) -> None:
    panel.title(title).description(description).datasource(SOURCE).unit(unit).no_value(empty)
    panel.span(width).height(height)
