// The token lives only as long as the tab.

export const session = {
  get token() {
    return sessionStorage.getItem("token");
  },
  set token(value) {
    value ? sessionStorage.setItem("token", value) : sessionStorage.removeItem("token");
  },
};

async function request(method, path, body) {
  const isJson = body && !(body instanceof FormData);
  const headers = { Authorization: `Bearer ${session.token}`, ...(isJson && { "Content-Type": "application/json" }) };
  const response = await fetch(`v1/${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body }).catch(() => {
    throw new Error("The service cannot be reached. Check the connection, and try again.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The service answered ${response.status}.`), { status: response.status });
}

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const blobAt = async (path) => (await request("GET", path)).blob();

export async function download(path, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await blobAt(path)), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

export function socket(path) {
  const token = btoa(session.token).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new WebSocket(new URL(`v1/${path}`, location.href.replace(/^http/, "ws")), ["clinscribe", `bearer.${token}`]);
}
