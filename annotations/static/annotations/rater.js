// Conveniences only: every rater page works without this file.

// A frame or a private window may refuse storage.
function stored(key, value) {
  try {
    if (value === undefined) return JSON.parse(sessionStorage.getItem(key));
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {}
  return null;
}

function keepDraft(form) {
  const draft = stored("draft");
  if (draft?.action === form.action && !document.querySelector(".problem")) {
    for (const [name, value] of draft.fields) form.elements.namedItem(name).value = value;
  }
  form.addEventListener("input", () => stored("draft", { action: form.action, fields: [...new FormData(form)] }));
}

// The number is the answer. A slider alone would start at 50, and could not be told from one left untouched.
function addSlider(box) {
  const [range, number] = box.querySelectorAll("input");
  const showNumber = () => {
    range.classList.toggle("untouched", number.value === "");
    range.value = number.value || 50;
  };
  const takeRange = () => {
    number.value = range.value;
    showNumber();
  };
  range.hidden = false;
  range.addEventListener("input", takeRange);
  range.addEventListener("click", takeRange);
  number.addEventListener("input", showNumber);
  showNumber();
}

function addShortcuts(form) {
  const groups = [...form.querySelectorAll(".choices")];
  form.querySelector(".keys").hidden = !groups.length;
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return form.requestSubmit();
    const isTyping = event.target.matches("textarea, [type=number]");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !/^\d$/.test(event.key)) return;
    const group = groups.find((each) => !each.querySelector(":checked")) ?? event.target.closest(".choices");
    const radios = [...(group?.querySelectorAll("input") ?? [])];
    // On a scale of numbers, a key means that number; otherwise it means a position.
    const isNumeric = radios.every((radio) => /^-?\d+$/.test(radio.value));
    const radio = isNumeric ? radios.find((each) => each.value === event.key) : radios[event.key - 1];
    if (!radio) return;
    event.preventDefault();
    radio.click();
    (radio.closest("fieldset").querySelector("textarea[required]") ?? radio).focus();
  });
}

// The next task comes in the reply to the form, not after a redirect. Replacing the history entry keeps
// Reload and Back from offering to send the form again.
function skipRedirect(form) {
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "show-next" }));
  if (form.dataset.task) history.replaceState(null, "", form.dataset.task);
}

const task = document.querySelector("form[data-task]");
if (task) {
  skipRedirect(task);
  keepDraft(task);
  task.querySelectorAll(".slider").forEach(addSlider);
  addShortcuts(task);
}

// Once only, so that someone who comes back can read their code.
const exit = document.querySelector("a[data-follow]");
if (exit && window.top === window && !stored(location.pathname)) {
  stored(location.pathname, true);
  setTimeout(() => exit.click(), 3000);
}
