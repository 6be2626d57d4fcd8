from django.urls import path

import annotations.urls  # noqa: F401 (registers the id converter)
from analytics.api import agreement as agreement_api
from analytics.api import downloads as downloads_api
from analytics.api import review as review_api
from analytics.views import agreement, overview, reports, review

urlpatterns = [
    path("s/<slug:slug>/", overview.overview, name="study"),
    path("s/<slug:slug>/review/", review.review_page, name="review"),
    path("s/<slug:slug>/review/<id:task>/settle/", review.settle, name="settle"),
    path("s/<slug:slug>/judgments.<str:extension>", review.judgments, name="judgments"),
    path("s/<slug:slug>/settled.<str:extension>", review.settled, name="settled"),
    path("s/<slug:slug>/report/", reports.report, name="report"),
    path("s/<slug:slug>/report.<str:extension>", reports.report_file, name="report-file"),
    path("agreement/", agreement.upload_page, name="agreement"),
    path("agreement/imports/<id:job>/", agreement.imported, name="imported"),
    path("agreement/<slug:token>/", agreement.file_report, name="file-report"),
    path("agreement/<slug:token>/report.<str:extension>", agreement.file_report, name="file-report"),
]

api_patterns = [
    path("studies/<slug:slug>/progress/", review_api.Progress.as_view()),
    path("studies/<slug:slug>/review/", review_api.Review.as_view()),
    path("studies/<slug:slug>/tasks/<id:task>/settlement/", review_api.Settlement.as_view()),
    path("studies/<slug:slug>/judgments.<str:extension>", downloads_api.Judgments.as_view()),
    path("studies/<slug:slug>/settled.<str:extension>", downloads_api.Settled.as_view()),
    path("studies/<slug:slug>/report.<str:extension>", downloads_api.Report.as_view()),
    path("agreement/", agreement_api.Agreement.as_view()),
    path("jobs/<id:job>/", agreement_api.JobResult.as_view(), name="api-job"),
]
