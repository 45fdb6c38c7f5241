"""An admin creates and removes accounts."""

from typing import Annotated

from fastapi import Form, Request, Response

from comity.review.pages import page_router, redirect, render
from comity.review.visitors import Admin, translator_for
from comity.server.errors import ApiError
from comity.server.services import ServicesDep
from comity.store import accounts

router = page_router()
Field = Annotated[str, Form(max_length=1_000)]


@router.get("/accounts")
def show_accounts(request: Request, services: ServicesDep, _: Admin) -> Response:
    users = accounts.list_users(services.database)
    return render(request, "accounts", users=users, shortest=accounts.MIN_PASSWORD)


@router.post("/accounts")
def create_account(
    services: ServicesDep, _: Admin, name: Field, password: Field, role: Field
) -> Response:
    accounts.create_user(services.database, name, password, is_admin=role == "admin")
    return redirect("accounts")


@router.post("/remove-account")
def remove_account(request: Request, services: ServicesDep, admin: Admin, name: Field) -> Response:
    if name.strip().lower() == admin.name:  # so that an admin always remains
        raise ApiError(400, translator_for(request)("error_own_account"))
    accounts.remove_user(services.database, name)
    return redirect("accounts")
