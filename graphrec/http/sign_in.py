"""The page on which staff exchange their key for a session."""

from urllib.parse import parse_qs

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from graphrec.http.access import COOKIE, SESSION_SECONDS, SIGN_IN, SIGN_OUT, Keys, Role, is_page

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
}
# The form posts to the page's own address, so nothing that a caller sent is written into it.
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Sign in · graphrec</title>
<style>
  body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #f5f6f8; margin: 0 }
  form { max-width: 22rem; margin: 15vh auto; padding: 0 1rem }
  input, button { font: inherit; box-sizing: border-box; width: 100%; padding: .6rem;
    margin: .3rem 0 .8rem; border: 1px solid #aab2bf; border-radius: .4rem }
  button { color: white; background: #2456c9; border: 0 }
  [role=alert] { color: #b3261e }
</style>
<form method="post">
  <h1>graphrec</h1>
  <label for="key">The staff key, which the service has as GRAPHREC_API_KEY</label>
  <input id="key" name="key" type="password" autocomplete="current-password" required autofocus>
  <button>Sign in</button>
  <!-- refusal -->
</form>
</html>
"""
_REFUSED = _PAGE.replace("<!-- refusal -->", '<p role="alert">That is not the staff key.</p>')


def add_sign_in(app: FastAPI, keys: Keys) -> None:
    @app.get(SIGN_IN, include_in_schema=False)
    async def ask_for_key() -> Response:
        return HTMLResponse(_PAGE, headers=_HEADERS)

    @app.post(SIGN_IN, include_in_schema=False)
    async def sign_in(request: Request, next: str = "/") -> Response:
        form = parse_qs((await request.body()).decode("latin-1"), encoding="latin-1")
        if keys.role_of_key(form.get("key", [""])[0].encode("latin-1").strip()) is not Role.STAFF:
            return HTMLResponse(_REFUSED, 403, _HEADERS)
        response = RedirectResponse(next if is_page(next.partition("?")[0]) else "/", 303)
        # Behind a TLS proxy, only the browser can tell that the page is a secure one.
        is_secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            COOKIE, keys.new_session(), SESSION_SECONDS, secure=is_secure, httponly=True
        )
        return response

    @app.post(SIGN_OUT, include_in_schema=False)
    async def sign_out() -> Response:
        response = RedirectResponse(SIGN_IN, 303)
        response.delete_cookie(COOKIE)
        return response
