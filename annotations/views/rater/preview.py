"""A study as a rater sees it, with nothing stored."""

import random
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt

from annotations.answers import InvalidAnswers, read_answers
from annotations.models import Role, Study, Task
from annotations.selectors.content import task_content
from annotations.views.rater.pages import consent_page, ending_page, instructions_page, task_page
from annotations.views.responses import study_view

TASKS_SHOWN = 5


@csrf_exempt
@study_view(Role.VIEWER)
def preview(request: HttpRequest, study: Study, step: int = 0) -> HttpResponse:
    onwards = redirect("preview", study.slug, step + 1)
    context: dict[str, Any] = {"preview_of": study}
    if step < 2:
        page = instructions_page if step else consent_page
        return onwards if request.method == "POST" else page(study, **context)
    tasks = some_tasks(study)
    if step - 2 >= len(tasks):
        return ending_page(study, "finished" if tasks else "preparing", **context)
    content = task_content(tasks[step - 2])
    order = random.Random(step).sample(range(len(content.outputs)), len(content.outputs))
    form, problems = request.POST.dict(), None
    if request.method == "POST":
        try:
            read_answers(study.definition, form, order)
            return onwards
        except InvalidAnswers as invalid:
            problems = invalid.problems
    progress = ("progress", step - 1, len(tasks))
    return task_page(study, content, order, progress, form=form, problems=problems, **context)


def some_tasks(study: Study) -> list[int]:
    """One task of each of the first sources, from a different system each time."""
    sources = list(study.sources.order_by("pk").values_list("pk", flat=True)[: TASKS_SHOWN * 10])
    by_source: dict[int, list[int]] = {}
    for source, task in Task.objects.filter(source__in=sources).order_by("pk").values_list("source", "pk"):
        by_source.setdefault(source, []).append(task)
    return [tasks[turn % len(tasks)] for turn, tasks in enumerate(by_source.values())][:TASKS_SHOWN]
