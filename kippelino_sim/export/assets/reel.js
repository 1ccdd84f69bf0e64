// Unpacks the page's data, and says what is where at any time. packing.py is the other end.
"use strict";

// Each row was stored as its change from the one before, in whole quanta.
function unpackRows(changes, quanta) {
  const rows = [], sums = quanta.map(() => 0);
  for (let start = 0; start < changes.length; start += quanta.length) {
    rows.push(quanta.map((quantum, column) => (sums[column] += changes[start + column]) / quantum));
  }
  return rows;
}

function readReel(text) {
  const reel = JSON.parse(text);
  for (const model of reel.models) model.vertices = unpackRows(model.vertices, reel.quanta.vertex).flat();
  for (const view of [reel.game, ...reel.views].filter(Boolean)) {
    for (const track of view.tracks) track.keys = unpackRows(track.keys, reel.quanta.key);
    for (const overlay of view.overlays) overlay.points = unpackRows(overlay.points, reel.quanta.point);
  }
  return reel;
}

// A key is the time, the centre, a quaternion and a glow.
function keyAt(keys, time) {
  const later = keys.findIndex(key => key[0] > time);
  if (later < 0) return keys[keys.length - 1];
  const from = keys[later - 1], to = keys[later], share = (time - from[0]) / (to[0] - from[0]);
  return from.map((value, column) => value + (to[column] - value) * share);
}

function sceneAt(view, time) {
  const shows = (from, gone) => from <= time && (gone === null || time < gone);
  const items = view.tracks.filter(track => shows(track.keys[0][0], track.gone)).map(track => {
    const key = keyAt(track.keys, time), quat = key.slice(4, 8), length = Math.hypot(...quat);
    return { track, at: key.slice(1, 4), quat: quat.map(part => part / length), glow: key.slice(8) };
  });
  return { items, overlays: view.overlays.filter(overlay => shows(overlay.from, overlay.gone)) };
}
