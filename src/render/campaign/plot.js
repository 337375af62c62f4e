"use strict";

// Draws the evidence of one failure. `sketch.rs` says how its points are written.

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const UNKNOWN = DIGITS.length ** 2 - 1;
const COLOURS = ["#1d4ed8", "#c2610c", "#0f766e", "#7c3aed"];

const WIDTH = 880;
const LEFT = 64;
const RIGHT = WIDTH - 56;
const TITLE_HEIGHT = 24;
const PANEL_HEIGHT = 120;
const BOOLEAN_HEIGHT = 34;
// Keeps a line off the frame of its panel.
const INSET = 6;

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  parent?.append(node);
  return node;
}

function label(svg, x, y, anchor, text) {
  return shape(svg, "text", { x, y: y + 4, "text-anchor": anchor }, text);
}

function shortNumber(number) {
  const rounded = Number(number.toPrecision(10));
  const size = Math.abs(rounded);
  return size >= 1e7 || (size > 0 && size < 1e-4) ? rounded.toExponential() : String(rounded);
}

// About so many round numbers within a range.
function ticks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((factor) => factor * power).find((each) => each >= rough);
  const first = Math.ceil(low / step);
  const candidates = Array.from({ length: count + 1 }, (_, index) => (first + index) * step);
  return candidates.filter((tick) => tick <= high + step / 1000);
}

function scaled(value, [low, high], from, to) {
  return from + ((value - low) / (high - low)) * (to - from);
}

function code(points, at) {
  return DIGITS.indexOf(points[at]) * DIGITS.length + DIGITS.indexOf(points[at + 1]);
}

function outline(line, bottom, top) {
  const codes = [0, UNKNOWN - 1];
  let path = "";
  let isDrawing = false;

  for (let at = 0; at < line.points.length; at += 4) {
    const x = scaled(code(line.points, at), codes, LEFT, RIGHT).toFixed(1);
    const value = code(line.points, at + 2);
    const y = scaled(value, codes, bottom, top).toFixed(1);

    if (value !== UNKNOWN) path += `${isDrawing ? "L" : "M"}${x} ${y}`;
    isDrawing = value !== UNKNOWN;
  }
  return path;
}

// A stretch of time as a box that is wide enough to see, even if it is an instant.
function band(svg, kind, [start, end], range, y, height) {
  const [from, to] = [start, end].map((time) => scaled(time, range, LEFT, RIGHT));
  const width = Math.max(to - from, 3);
  const box = shape(svg, "rect", { class: kind, x: (from + to - width) / 2, y, width, height });
  box.classList.toggle("thin", to - from < 6);
}

// Gives the y of the panel's lower edge.
function drawPanel(svg, evidence, panel, y) {
  const top = y + TITLE_HEIGHT;
  const height = panel.is_boolean ? BOOLEAN_HEIGHT : PANEL_HEIGHT;
  const [low, high] = [top + height - INSET, top + INSET];

  for (const time of ticks(evidence.view, 10)) {
    const x = scaled(time, evidence.view, LEFT, RIGHT);
    shape(svg, "line", { class: "grid", x1: x, x2: x, y1: top, y2: top + height });
  }
  for (const value of panel.is_boolean ? [0, 1] : ticks(panel.range, 5)) {
    const at = scaled(value, panel.range, low, high);
    shape(svg, "line", { class: "grid", x1: LEFT, x2: RIGHT, y1: at, y2: at });
    label(svg, LEFT - 6, at, "end", panel.is_boolean ? String(value === 1) : shortNumber(value));
  }

  if (evidence.window) band(svg, "window", evidence.window, evidence.view, top, height);
  for (const mark of evidence.marks) band(svg, "violation", mark, evidence.view, top, height);
  for (const level of panel.levels) {
    const at = scaled(level, panel.range, low, high);
    shape(svg, "line", { class: "level", x1: LEFT, x2: RIGHT, y1: at, y2: at });
    label(svg, RIGHT + 6, at, "start", shortNumber(Number(level.toPrecision(6))));
  }

  const title = label(svg, LEFT, top - 11, "start");
  panel.lines.forEach((line, index) => {
    const colour = COLOURS[index % COLOURS.length];
    shape(svg, "path", { class: "line", stroke: colour, d: outline(line, low, high) });
    shape(title, "tspan", { fill: colour, "font-weight": 600, dx: index ? 16 : 0 }, line.name);
  });
  shape(svg, "rect", { class: "frame", x: LEFT, y: top, width: RIGHT - LEFT, height });
  return top + height;
}

// The whole trace as a bar, with its violations and the part that the panels show.
function drawOverview(svg, evidence, y) {
  const whole = [0, evidence.duration];
  band(svg, "whole", whole, whole, y, 12);
  for (const mark of evidence.overview) band(svg, "overview", mark, whole, y, 12);
  band(svg, "view", evidence.view, whole, y - 2, 16);

  label(svg, LEFT - 6, y + 6, "end", "trace");
  label(svg, RIGHT + 6, y + 6, "start", shortNumber(Number(evidence.duration.toPrecision(6))));
  return y + 18;
}

function plot(evidence) {
  const description = "The signals of the requirement over time, with its violations shaded";
  const svg = shape(null, "svg", { class: "plot", role: "img", "aria-label": description });

  let y = 0;
  for (const panel of evidence.panels) y = drawPanel(svg, evidence, panel, y);
  for (const time of ticks(evidence.view, 10)) {
    label(svg, scaled(time, evidence.view, LEFT, RIGHT), y + 12, "middle", shortNumber(time));
  }
  label(svg, RIGHT + 26, y + 12, "start", "time");
  y += 24;

  const [start, end] = evidence.view;
  if (start > 0 || end < evidence.duration) y = drawOverview(svg, evidence, y + 8);
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${y}`);
  return svg;
}
