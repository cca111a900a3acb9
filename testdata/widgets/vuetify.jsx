import "vuetify/dist/vuetify.css";
import { createApp, h, reactive } from "vue";
import { components, createVuetify } from "vuetify/dist/vuetify.js";
import { aliases, mdi } from "vuetify/iconsets/mdi-svg";
import { root, report } from "./shell.js";

const { VApp, VAutocomplete, VContainer, VFileInput, VMain, VOtpInput, VSelect, VSlider } = components;
const state = reactive({ seat: "Seat 2", languages: ["English"], brightness: 30, file: null, code: "" });
report(() => ({ ...state, file: state.file ? `${state.file.name}:${state.file.size}` : null }));
const model = (key) => ({ modelValue: state[key], "onUpdate:modelValue": (value) => { state[key] = value; } });
const seats = Array.from({ length: 200 }, (_, i) => `Seat ${i + 1}`);
const languages = ["Arabic", "Dutch", "English", "French", "German", "Hindi", "Polish", "Swahili"];

const fields = () => [
  h(VSelect, { label: "Reservation", items: seats, ...model("seat") }),
  h(VAutocomplete, { label: "Languages", items: languages, multiple: true, chips: true, ...model("languages") }),
  h(VSlider, { label: "Brightness", min: 0, max: 100, step: 5, ...model("brightness") }),
  h(VFileInput, { label: "Contract", ...model("file") }),
  h("p", "Security code"),
  h(VOtpInput, { label: "Security code", ...model("code") }),
];

createApp({ render: () => h(VApp, () => h(VMain, () => h(VContainer, { style: "max-width: 560px" }, fields))) })
  .use(createVuetify({ icons: { defaultSet: "mdi", aliases, sets: { mdi } } }))
  .mount(root);
