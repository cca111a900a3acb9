// Large pages of four kinds, each at two sizes. The second is ten times the first.

const pulse = '<style>.live { animation: pulse 1s infinite alternate } @keyframes pulse { to { opacity: 0.4 } }</style>';

export const kinds = {
  plain: {
    unit: 'rows of 5 elements',
    sizes: [700, 7000],
    item: (i) => `<div><a href="#${i}">Entry ${i}</a> <span>holds <b>${i % 97}</b> <i>items</i></span></div>`,
  },
  animated: {
    unit: 'animations',
    sizes: [1200, 12_000],
    item: (i) => `<div class="live">Entry ${i}</div>`,
  },
  shadow: {
    unit: 'animated shadow roots',
    sizes: [800, 8000],
    item: (i) => `<div><template shadowrootmode="open">${pulse}<div class="live">Entry ${i}</div></template></div>`,
  },
  positioned: {
    unit: 'positioned controls',
    sizes: [500, 5000],
    // Like pins on a map, they are all in view, and some lie over others.
    item: (i) => `<div onclick="" style="position: absolute; left: ${(i * 317) % 1231}px; top: ${200 + ((i * 173) % 499)}px; cursor: pointer">${i}</div>`,
  },
};

export function large(kind, size) {
  const count = `const n = ++document.querySelector('#n').textContent; navigator.sendBeacon('/record', n)`;
  const items = Array.from({ length: size }, (_, i) => kinds[kind].item(i)).join('');
  return `${pulse}<button onclick="${count}">Count</button><p>The count is <b id="n">0</b></p><div>${items}</div>`;
}
