"""Results as people and programs read them: text, JSON, JUnit, charts and HTML."""
