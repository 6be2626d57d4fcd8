from bs4 import BeautifulSoup


def as_shown(response, **changes):
    """The page's first form, as a browser would send it."""
    form, values = BeautifulSoup(response.text, "html.parser").select_one("main form"), {}
    for field in form.select("input[name], textarea, select"):
        if field.name == "select":
            values[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
        elif field.get("type") not in ("radio", "checkbox") or field.has_attr("checked"):
            text = field.text.removeprefix("\n").replace("\n", "\r\n")
            values.setdefault(field["name"], []).append(
                field.get("value", text or "on" * field.has_attr("checked"))
            )
    return values | changes
