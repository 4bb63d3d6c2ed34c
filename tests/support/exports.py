"""Reading exported tables, figures and films back."""

import csv
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageSequence


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return [float(row[name]) for row in rows]


def words_of(path):
    """matplotlib draws letters as outlines, each text after a comment that spells it."""
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    comments = ElementTree.parse(path, parser).iter(ElementTree.Comment)
    return [comment.text.strip() for comment in comments]


def frames_of(path):
    with Image.open(path) as image:
        frames = ImageSequence.Iterator(image)
        return [(np.asarray(each.convert("RGB")), each.info["duration"]) for each in frames]
