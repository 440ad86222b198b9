"""Reliability"""
