const form = document.querySelector("form");
const outcome = document.querySelector("[role=status]");

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
  try {
    const answer = await fetch("/api/auth/password/reset", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ token, password: form.elements.password.value }),
    });
    form.hidden = answer.ok;
    outcome.textContent = answer.ok ? "Senha salva. Você já pode entrar com ela." : (await answer.json()).message;
  } catch {
    outcome.textContent = "Não foi possível falar com o servidor. Tente novamente.";
  }
});
