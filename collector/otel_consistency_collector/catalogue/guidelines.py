"""Guidelines"""
