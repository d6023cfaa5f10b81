"""A screening's numbers, for a researcher's own analysis."""

import io

from fastapi import APIRouter, Request, Response

from engagecut.accounts.audit import audit
from engagecut.store.screenings import owned_screening

router = APIRouter(prefix="/api/screenings")


@router.get("/{screening_id}/audience.csv")
def send_audience(request: Request, screening_id: str) -> Response:
    import pandas as pd  # A server that is never asked for a table is smaller without it.

    from engagecut.editors.screening.overview import series_of
    from engagecut.sheets import write_sheet
    from engagecut.streaming.audience.fold import load_audience

    with request.app.state.db.begin() as connection:
        screening = owned_screening(connection, request.state.user.id, screening_id)
        audience = load_audience(connection, screening.id, screening.duration_s)
        audit(connection, request.state.user.id, "export_screening", screening.id)
    who = "simulated_viewer" if screening.simulated else "viewer"
    viewers = {f"{who}_{number}": scores.astype(float) for number, scores in enumerate(audience.scores, 1)}
    table = pd.DataFrame({**series_of(audience), **viewers}).round(3).reset_index(names="second")
    write_sheet(table, text := io.StringIO())
    headers = {"Content-Disposition": 'attachment; filename="audience.csv"'}
    return Response(text.getvalue(), media_type="text/csv", headers=headers)
