"""The beta features that a request's body uses. The agent named them in a header, which is not recorded."""

# By what stands in the compact JSON. In a prompt's text these quotes would be escaped.
_BETAS = {
    b'"type":"clear_tool_uses_20250919"': "context-management-2025-06-27",
    b'"type":"clear_thinking_20251015"': "context-management-2025-06-27",
    b'"type":"compact_20260112"': "compact-2026-01-12",
    b'"type":"computer_20241022"': "computer-use-2024-10-22",
    b'"type":"computer_20250124"': "computer-use-2025-01-24",
    b'"type":"computer_20251124"': "computer-use-2025-11-24",
    b'"prefix_mismatch_behavior":': "thinking-binding-controls-2026-08-01",
}


def beta_header(content: bytes) -> dict[str, str]:
    used = dict.fromkeys(beta for sign, beta in _BETAS.items() if sign in content)
    return {"anthropic-beta": ",".join(used)} if used else {}
