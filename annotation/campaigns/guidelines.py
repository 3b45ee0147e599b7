"""Guidelines are Markdown, without HTML and without images."""

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
TOP_HEADING = 3  # the level of "# ", since guidelines stand under the page's own headings
BLOCKS = ("heading_open", "paragraph_open", "bullet_list_open", "ordered_list_open", "table_open")


def guidelines_html(text: str) -> SafeString:
    """Each block takes the direction of its own script. A link opens beside the work, not in its place."""
    tokens = MARKDOWN.parse(text)
    for token in tokens:
        if token.type in BLOCKS:
            token.attrSet("dir", "auto")
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + TOP_HEADING - 1, 6)}"
        for inline in token.children or ():
            if inline.type == "link_open":
                inline.attrs |= {"target": "_blank", "rel": "noreferrer"}
    return mark_safe(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))
