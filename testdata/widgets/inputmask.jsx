import Inputmask from "inputmask";
import { root, report } from "./shell.js";

root.innerHTML = `
  <p><label for="phone">Phone</label> <input id="phone" value="2025550100"></p>
  <p><label for="born">Date of birth</label> <input id="born"></p>`;
const [phone, born] = root.querySelectorAll("input");
Inputmask("(999) 999-9999").mask(phone);
Inputmask({ alias: "datetime", inputFormat: "dd/MM/yyyy" }).mask(born);
report(() => ({
  phone: phone.inputmask.unmaskedvalue(),
  phoneComplete: phone.inputmask.isComplete(),
  born: born.value,
  bornComplete: born.inputmask.isComplete(),
}));
