"""Bonuses. Prolific pays a bulk payment again each time that it is told to, so each is sent at most once."""

from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotations import sql
from annotations.errors import InputError
from annotations.models import Study
from annotations.models.raters import pseudonym
from annotations.recruiting.client import Prolific, ProlificError, from_cents, to_cents
from annotations.recruiting.listings import PAID, asking, listing_of
from annotations.recruiting.models import Bonus, Listing
from annotations.recruiting.submissions import match_submissions
from annotations.services.events import log

State = Bonus.State
LINES_PER_PAYMENT = 200
SMALLEST, LARGEST = Decimal("0.01"), Decimal(1000)
# Prolific moves the money within minutes.
SURELY_LOST_AFTER = timedelta(hours=1)


def ask(study: Study, amount: Decimal, raters: Sequence[str], *, user: User) -> None:
    """Has a bonus priced for these pseudonyms, or for all approved raters who are not excluded."""
    with asking(study, user, "price_bonuses") as listing:
        if listing.bonuses.exclude(state=State.PAID).exists():
            raise InputError("Pay or discard the open bonus first.")
        chosen = recipients(listing, raters)
        for start in range(0, len(chosen), LINES_PER_PAYMENT):
            listing.bonuses.create(amount=amount).submissions.set(chosen[start : start + LINES_PER_PAYMENT])


def recipients(listing: Listing, raters: Sequence[str]) -> list[int]:
    approved = listing.submissions.filter(status__in=PAID).exclude(rater=None)
    rows = (approved if raters else approved.filter(rater__exclusion="")).values_list("rater__number", "pk")
    by_name = {pseudonym(number): submission for number, submission in rows}
    names = {name.upper() for name in raters} or by_name.keys()
    if stray := names - by_name.keys():
        raise InputError(f"'{min(stray)}' is not a rater with an approved submission.", field="raters")
    if not names:
        raise InputError("Nobody is approved yet.", field="raters")
    return [by_name[name] for name in sorted(names)]


def confirm(study: Study, bonus_id: int, price: Decimal, *, user: User) -> None:
    with asking(study, user, "pay_bonuses") as listing:
        bonus = get_object_or_404(listing.bonuses, pk=bonus_id)
        if bonus.price != price:
            raise InputError("This is not the bonus’s price. Look at it again.", field="price")
        if not bonus.move(State.PRICED, State.CONFIRMED):
            raise InputError("This bonus has been sent already.")
        log(study, user, "confirmed a bonus", f"{price} {listing.currency} with fees")


def discard(study: Study, bonus_id: int, *, user: User) -> None:
    bonus = get_object_or_404(listing_of(study).bonuses, pk=bonus_id)
    is_lost = bonus.sent_at and bonus.sent_at < timezone.now() - SURELY_LOST_AFTER
    states = [State.ASKED, State.PRICED, *([State.SENT] if is_lost else [])]
    with sql.changing(study, results=False):
        if not Bonus.objects.filter(pk=bonus.pk, state__in=states).delete()[0]:
            raise InputError("This bonus is paid or on its way. One that never arrives can go after an hour.")
        log(study, user, "discarded a bonus", f"{bonus.amount} each, {bonus.state}")


def price_bonuses(prolific: Prolific, listing: Listing) -> None:
    """Setting up a bulk payment pays nothing."""
    ids = match_submissions(prolific, listing)
    for bonus in listing.bonuses.filter(state=State.ASKED):
        lines = [f"{ids[each.digest]},{bonus.amount:.2f}" for each in bonus.submissions.all()]
        payment = prolific.write(
            "submissions/bonus-payments/", study_id=listing.remote_id, csv_bonuses="\n".join(lines)
        )
        # The request is in pounds or dollars and the answer in cents: a slip would pay a hundredfold.
        if payment["amount"] != to_cents(bonus.amount) * len(lines):
            raise InputError("Prolific’s sum for the bonus differs from ours, so it was dropped.")
        price = from_cents(payment["total_amount"])
        bonus.move(State.ASKED, State.PRICED, remote_id=payment["id"], price=price)


def pay_bonuses(prolific: Prolific, listing: Listing) -> None:
    for bonus in listing.bonuses.filter(state=State.CONFIRMED):
        # Committed before the call, so that after a crash the bonus is in doubt, never sent again.
        if not bonus.move(State.CONFIRMED, State.SENT, sent_at=timezone.now()):
            continue
        try:
            prolific.write(f"bulk-bonus-payments/{bonus.remote_id}/pay/")
        except ProlificError as error:
            # A time-out that a proxy reports is no refusal.
            if error.status and error.status != 408:
                bonus.move(State.SENT, State.PRICED, sent_at=None)
            raise
        mark_paid(listing, bonus)


def mark_paid(listing: Listing, bonus: Bonus) -> None:
    with sql.changing(listing.study):
        bonus.move(State.SENT, State.PAID)


def settle_doubts(prolific: Prolific, listing: Listing, ids: dict[str, str]) -> None:
    """A bonus was paid if each of its submissions shows one more of that amount than we knew of."""
    for bonus in listing.bonuses.filter(state=State.SENT):
        if all(
            prolific.read(f"submissions/{ids[each.digest]}/")["bonus_payments"].count(to_cents(bonus.amount))
            > each.bonuses.filter(state=State.PAID, amount=bonus.amount).count()
            for each in bonus.submissions.all()
        ):
            mark_paid(listing, bonus)
