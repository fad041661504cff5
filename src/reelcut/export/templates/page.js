"use strict";
// Users' text reaches a page through textContent and value alone.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
const hasModifier = (key) => key.altKey || key.ctrlKey || key.metaKey;

// A button that is `disabled` would drop the keyboard's focus.
const setUsable = (button, usable) => { button.ariaDisabled = String(!usable); };
