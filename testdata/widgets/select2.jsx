import $ from "jquery";
import install from "select2";
import "select2/dist/css/select2.css";
import { root, report } from "./shell.js";

// Select2 4.0 calls these, which jQuery 4 no longer has.
$.isArray ??= Array.isArray;
$.isFunction ??= (f) => typeof f === "function";
$.trim ??= (s) => String(s ?? "").trim();
$.camelCase ??= (s) => s.replace(/-([a-z])/g, (_, c) => c.toUpperCase());
install(window, $);

const field = (id, label, options, attributes = "") => `
  <p><label for="${id}">${label}</label><br>
  <select id="${id}" style="width: 320px" ${attributes}>${options.map((o) => `<option>${o}</option>`).join("")}</select></p>`;
root.innerHTML =
  field("state", "State", ["Alaska", "Nevada", "Oregon", "West Virginia", "Virginia"]) +
  field("languages", "Languages", ["Go", "Python", "Ruby", "Rust"], "multiple") +
  field("customer", "Customer", []);

const customers = ["Acme Foods", "Acme Tools", "Globex", "Initech"];
$("#state").select2();
$("#languages").val(["Go"]).select2();
$("#customer").select2({
  placeholder: "Search for a customer",
  minimumInputLength: 3,
  ajax: {
    delay: 250,
    transport({ data }, success) {
      const found = customers.filter((c) => c.toLowerCase().includes(data.term.toLowerCase()));
      const timer = setTimeout(() => success({ results: found.map((text) => ({ id: text, text })) }), 600);
      return { abort: () => clearTimeout(timer) };
    },
  },
});

report(() => ({
  state: $("#state").val(),
  languages: $("#languages").val(),
  customer: $("#customer").val(),
  open: $("select").get().some((s) => $(s).select2("isOpen")),
}));
