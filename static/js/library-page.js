import { find } from "./dom.js";
import { toast } from "./toast.js";
import { uploadDropped, uploadPicture } from "./uploads.js";
import { counted } from "./words.js";

uploadDropped(
  find("#picture-drop", HTMLElement),
  async (file, onProgress) => {
    const { name } = await uploadPicture(file, onProgress);
    if (name !== file.name) toast(`${file.name} is in this project as ${name}.`);
  },
  "#pictures",
);

const form = find("#ticked", HTMLFormElement);
const boxes = () => [...find("#pictures", HTMLElement).querySelectorAll("input")];

function showTicked() {
  const count = boxes().filter((box) => box.checked).length;
  form.hidden = !count;
  find("span", HTMLElement, form).textContent = `${counted(count, "picture")} ticked`;
}

find("#tick-all", HTMLElement).addEventListener("click", () => {
  for (const box of boxes()) box.checked = true;
  showTicked();
});
form.addEventListener("reset", () => (form.hidden = true));
for (const type of ["change", "refreshed"]) document.addEventListener(type, showTicked);
showTicked();
