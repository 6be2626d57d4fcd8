from django import template

from annotations.models import Study
from annotations.recruiting.pay import summarise
from annotations.recruiting.standing import places_short

register = template.Library()
register.filter(places_short)


@register.filter
def pays_under_floor(study: Study) -> bool:
    """From the latest raters alone, because the overview asks every few seconds."""
    return bool(study.definition.crowd.pay) and summarise(study, recent=True).is_under_floor
