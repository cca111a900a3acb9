import { Button, DatePicker, Dropdown, Form, Input, Select, Slider, Table, Upload } from "antd";
import { createRoot } from "react-dom/client";
import { root, report } from "./shell.js";

const state = { room: "Room 3", country: null, toppings: ["Olives"], size: "Small", open: false, action: null, volume: 20, due: null, code: "", attached: [], dropped: [], edited: null };
report(() => state);
const set = (key) => (value) => { state[key] = value; };
const options = (names) => names.map((name) => ({ value: name, label: name }));
const rooms = Array.from({ length: 200 }, (_, i) => `Room ${i + 1}`);
const countries = "Argentina,Austria,Belgium,Brazil,Canada,Chile,Denmark,Egypt,Equatorial Guinea,Finland,Ghana,Guinea-Bissau,Guinea,India,Japan,Kenya,Norway,Peru,Spain,Uruguay".split(",");
const orders = Array.from({ length: 1000 }, (_, i) => ({ key: i + 1, name: `Order ${i + 1}`, total: `$${10 + ((i * 7) % 90)}.00` }));
const columns = [
  { title: "Name", dataIndex: "name", width: 200 },
  { title: "Total", dataIndex: "total", width: 150 },
  { title: "Change", width: 150, render: (_, order) => <Button size="small" onClick={() => set("edited")(order.key)}>Edit</Button> },
];
const files = (key) => ({
  beforeUpload: () => false,
  onChange: async ({ fileList }) => set(key)(await Promise.all(fileList.map(async (f) => `${f.name}:${await f.originFileObj.text()}`))),
});

createRoot(root).render(
  <div style={{ display: "grid", gridTemplateColumns: "280px 280px 540px", gap: 40, padding: 16 }}>
    <Form name="booking" layout="vertical" initialValues={{ room: state.room, toppings: state.toppings, size: state.size, volume: state.volume }}>
      <Form.Item label="Meeting room" name="room"><Select options={options(rooms)} onChange={set("room")} /></Form.Item>
      <Form.Item label="Country" name="country"><Select showSearch placeholder="Choose one" options={options(countries)} onChange={set("country")} /></Form.Item>
      <Form.Item label="Toppings" name="toppings"><Select mode="multiple" options={options(["Basil", "Ham", "Mushrooms", "Olives", "Onions"])} onChange={set("toppings")} /></Form.Item>
      <Form.Item label="Size" name="size"><Select options={options(["Small", "Medium", "Large"])} onChange={set("size")} onOpenChange={set("open")} /></Form.Item>
      <Form.Item label="Volume" name="volume"><Slider ariaLabelForHandle="Volume" onChange={set("volume")} /></Form.Item>
      <Dropdown menu={{ items: ["Rename", "Duplicate", "Archive"].map((label) => ({ key: label, label })), onClick: ({ key }) => set("action")(key) }}>
        <Button>Actions</Button>
      </Dropdown>
    </Form>
    <Form name="papers" layout="vertical">
      <Form.Item label="Due date" name="due"><DatePicker onChange={(_, text) => set("due")(text)} /></Form.Item>
      <Form.Item label="Verification code" name="code"><Input.OTP onChange={set("code")} /></Form.Item>
      <Form.Item><Upload {...files("attached")}><Button>Attach</Button></Upload></Form.Item>
      <Form.Item><Upload.Dragger {...files("dropped")}><p className="ant-upload-text">Drop a receipt here</p></Upload.Dragger></Form.Item>
    </Form>
    <Table virtual columns={columns} dataSource={orders} pagination={false} scroll={{ x: 500, y: 400 }} />
  </div>,
);
