// Added to TodoMVC, which has no server: it reports the filter and the todos whenever the filter changes.
addEventListener('hashchange', (event) => {
  const todos = [...document.querySelectorAll('#todo-list label')].map((label) => label.textContent);
  navigator.sendBeacon('/record', `${new URL(event.newURL).hash} ${todos}`);
});
