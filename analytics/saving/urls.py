from django.urls import path

import annotations.urls  # noqa: F401 (registers the id converter)
from analytics.saving import api
from analytics.saving.judges import api as judges_api
from analytics.saving.judges import views as judges
from analytics.saving.plans import api as plans_api
from analytics.saving.plans import views as plans

urlpatterns = [
    path("s/<slug:slug>/plan/", plans.plan, name="plan"),
    path("s/<slug:slug>/plan/analysis/", plans.change_analysis, name="change-analysis"),
    path("s/<slug:slug>/plan/pilot/", plans.change_pilot, name="change-pilot"),
    path("s/<slug:slug>/judges/", judges.model_judges, name="judges"),
    path("s/<slug:slug>/judges/import/", judges.import_labels, name="import-labels"),
    path("s/<slug:slug>/judges/collect/", judges.collect_labels, name="collect-labels"),
    path("s/<slug:slug>/judges/<id:judge>/remove/", judges.remove_judge, name="remove-judge"),
    path("s/<slug:slug>/model-labels.<str:extension>", judges.model_labels, name="model-labels"),
]

api_patterns = [
    path("endpoints/", judges_api.Endpoints.as_view()),
    path("studies/<slug:slug>/plan/", plans_api.Plan.as_view()),
    path("studies/<slug:slug>/analysis/", plans_api.Analysis.as_view()),
    path("studies/<slug:slug>/pilot/", plans_api.Pilot.as_view()),
    path("studies/<slug:slug>/readings/<id:reading>/", api.Reading.as_view(), name="api-saving-job"),
    path("studies/<slug:slug>/looks/", api.Looks.as_view()),
    path("studies/<slug:slug>/savings/", api.Savings.as_view()),
    path("studies/<slug:slug>/judges/", judges_api.Judges.as_view()),
    path("studies/<slug:slug>/judges/collect/", judges_api.Collect.as_view()),
    path("studies/<slug:slug>/judges/check/", judges_api.Check.as_view()),
    path("studies/<slug:slug>/judges/<id:judge>/", judges_api.OneJudge.as_view()),
    path("studies/<slug:slug>/model-labels.<str:extension>", judges_api.ModelLabels.as_view()),
]
