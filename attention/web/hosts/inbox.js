// The Streamlit component that holds the app. Streamlit resends it on every run, so it only hands over to streamlit.js.

/** @param {import("./streamlit.js").Inbox} component */
export default function (component) {
  const attach = () => {
    window.attentionHost ??= window.attentionStart?.(component);
    window.attentionHost?.attach(component);
  };
  if (window.attentionStart) attach();
  else window.addEventListener("attention-start", attach, { once: true });
}
