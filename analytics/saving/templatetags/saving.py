from typing import Any

from django import template

from analytics.prose import VERDICTS
from analytics.rendering.content.cells import estimate
from analytics.rendering.document import typeset
from analytics.saving import looks
from analytics.saving.plans import services as plans
from analytics.saving.savings import current_savings
from annotations.models import Study

register = template.Library()


@register.simple_tag
def saving_overview(study: Study) -> dict[str, Any]:
    is_watched = looks.is_watched(study) and not study.imported and study.task_count
    return {
        "savings": current_savings(study),
        "look": study.looks.last(),
        "unit": looks.unit(study),
        "problem": plans.obstacle(study) if is_watched else "",
    }


@register.filter
def with_interval(figure: dict[str, Any]) -> str:
    return typeset(str(estimate(figure, "z.2f")))


@register.filter
def verdict(key: str) -> str:
    return VERDICTS[key]


@register.filter
def figure(value: float) -> str:
    return f"{value:#.3g}".rstrip(".") if value < 1000 else f"{value:,.0f}"


@register.filter
def chance(value: float) -> str:
    """No design is certain."""
    return f"{min(value, 0.99):.0%}"
