"""A screening's numbers, for a researcher's own analysis."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from engagecut.accounts.audit import audit
from engagecut.store.screenings import owned_screening

router = APIRouter(prefix="/api/screenings")


@router.get("/{screening_id}/audience.csv")
def send_audience(request: Request, screening_id: str) -> Response:
    from engagecut.editors.screening.overview import series_of
    from engagecut.reports.audience_sheet import audience_csv
    from engagecut.streaming.audience.fold import load_audience

    with request.app.state.db.begin() as connection:
        screening = owned_screening(connection, request.state.user.id, screening_id)
        audience = load_audience(connection, screening.id, screening.duration_s)
        audit(connection, request.state.user.id, "export_screening", screening.id)
    who = "simulated_viewer" if screening.simulated else "viewer"
    headers = {"Content-Disposition": 'attachment; filename="audience.csv"'}
    return StreamingResponse(
        audience_csv(series_of(audience), audience.scores, who), 200, headers, "text/csv"
    )
