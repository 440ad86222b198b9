"""Links into the inspector."""

from grafana_foundation_sdk.builders.dashboard import DashboardLink

_PARAMETERS = {"service_name": "service"}


def inspector(title: str, path: str) -> DashboardLink:
    return DashboardLink(title).url("${inspector:raw}" + path).target_blank(True)


def of_series(title: str, path: str, labels: str) -> DashboardLink:
    """Filtered by the labels of the line or tile that was clicked."""
    return inspector(title, _filtered(path, labels, "__field.labels"))


def of_row(title: str, path: str, labels: str) -> DashboardLink:
    """Filtered by the cells of the table row that was clicked."""
    return inspector(title, _filtered(path, labels, "__data.fields"))


def _filtered(path: str, labels: str, source: str) -> str:
    pairs = (
        f"{_PARAMETERS.get(label, label)}=${{{source}.{label}:percentencode}}" for label in labels.split(", ")
    )
    return f"{path}?{'&'.join(pairs)}"
