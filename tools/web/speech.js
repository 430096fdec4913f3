// Gives MathJax's speech engine its rules as scripts, which also load in a page opened from disk.
window.speechRules = {};
{
  const folder = new URL("sre/mathmaps/", document.currentScript.src);
  const custom = (locale) =>
    new Promise((resolve, reject) => {
      speechRules[locale] = resolve;
      const script = document.createElement("script");
      document.head.append(Object.assign(script, { src: `${folder}${locale}.js`, onerror: reject }));
    });
  // MathJax assigns its own settings here when the engine loads, and a loader, which ours outlasts.
  const features = Object.defineProperty({}, "custom", { get: () => custom, set() {}, enumerable: true });
  Object.defineProperty(window, "SREfeature", {
    get: () => features,
    set: (theirs) => Object.assign(features, theirs),
  });
}

// MathJax 3.2's menu redraws without waiting for those rules, and the maths would vanish.
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  if (!window.MathJax?.startup?.document) return;
  const menu = Object.getPrototypeOf(MathJax.startup.document.menu);
  const { rerender } = menu;
  menu.rerender = function (start) {
    try {
      rerender.call(this, start);
    } catch (error) {
      if (!error.retry) throw error;
      error.retry.then(() => MathJax._.mathjax.mathjax.handleRetriesFor(() => this.document.render()));
    }
  };
});
