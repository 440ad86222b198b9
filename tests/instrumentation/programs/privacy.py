def hide(text):
    return text.replace("Zoë", "[name]")
