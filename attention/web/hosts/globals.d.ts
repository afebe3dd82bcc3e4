// How Streamlit's components find streamlit.js, which is sent only once.
type Inbox = import("./streamlit.js").Inbox;
type StreamlitHost = { hear(message: import("./streamlit.js").Message): void; attach(inbox: Inbox): void };
interface Window {
  attentionStart?: (inbox: Inbox) => StreamlitHost;
  attentionHost?: StreamlitHost;
}

// What ui/transport.py puts before streamlit.js.
declare const APP: {
  plotly: string;
  lab: string;
  pages: string[];
  styles: string;
  words: Record<string, Record<string, string>>;
};

// What site/offline.py puts before service_worker.js. `sizes` has every file, in bytes.
declare const SAVED: { release: string; sizes: Record<string, number> };
