"""The table of markup that belongs to one site, generator or library. The other modules match general words.

Each rule gives its reason, and then its rows: what to match, and who writes that. To support another site, add a row
here and an example to the tests' `site_examples.py`. A test checks that the example reads differently without its row.
"""

from collections.abc import Iterator


class Rule:
    """Names that reading treats alike. Iterating gives the names: selectors, patterns or words, as `reason` says."""

    def __init__(self, reason: str, rows: dict[str, str]) -> None:
        self.reason = reason
        self.rows = rows
        """The site, generator or library of each name."""
        self.selector = ",".join(rows)
        """A CSS selector that matches any row, if they are selectors."""
        self.pattern = "|".join(rows)
        """A regular expression that matches any row, if they are patterns."""

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)


# The page's type

MANUAL_GENERATORS = Rule(
    "Patterns in <meta name=generator>. These write manuals, which are kept whole.",
    {
        "antora": "Antora", "asciidoc": "AsciiDoc", "bookdown": "bookdown", r"\bdaps\b": "DAPS", "dartdoc": "dartdoc",
        r"\bdita\b": "DITA", "docbook": "DocBook", "docfx": "DocFX", "docusaurus": "Docusaurus",
        "docutils": "Docutils", "dokuwiki": "DokuWiki", "doxygen": "Doxygen", "exdoc": "ExDoc",
        "gi-docgen": "GI-DocGen", "gitbook": "GitBook", "groff": "groff", "gtk-doc": "GTK-Doc", "hevea": "HeVeA",
        "honkit": "HonKit", "javadoc": "Javadoc", "latex2html": "LaTeX2HTML", "makeinfo": "Texinfo",
        "mdbook": "mdBook", "mediawiki": "MediaWiki", "mkdocs": "MkDocs", "odoc": "odoc", "pandoc": "Pandoc",
        "pdoc": "pdoc", "publican": "Publican", "pydoctor": "pydoctor", "quarto": "Quarto", "rspress": "Rspress",
        "rustdoc": "rustdoc", "sphinx": "Sphinx", "starlight": "Starlight", "tex4ht": "TeX4ht", "texi2": "Texinfo",
        "vitepress": "VitePress", "vuepress": "VuePress", "zensical": "Zensical",
    },
)  # fmt: skip
MANUAL_STYLE_SHEETS = Rule(
    "Patterns in a style sheet's address. They identify a manual whose generator does not name itself.",
    {
        r"(?:^|/)_static/\w": "Sphinx",
        "doxygen": "Doxygen",
        "linuwial": "Haddock",
        r"ocean\.css": "Haddock",
        "css/chrome[.-]": "mdBook",
        "typedoc": "TypeDoc",
        "dokka": "Dokka",
        "documenter": "Documenter.jl",
        r"scribble\.css": "Scribble",
    },
)
DOCUMENTATION_URLS = Rule(
    "Patterns in the page's address that suggest documentation, whose short lines are content.",
    {
        "readthedocs": "Read the Docs",
        "perldoc": "Perldoc",
        "hexdocs": "HexDocs",
        "[/.-]javadocs?[/.]": "Javadoc",
        "[/.-]rdocs?[/.]": "RDoc",
    },
)
FORUM_GENERATORS = Rule(
    "Words in <meta name=generator> that suggest a thread.",
    {
        "discourse": "Discourse", "discuz": "Discuz!", "flarum": "Flarum", "mybb": "MyBB", "nodebb": "NodeBB",
        "phpbb": "phpBB", "phpwind": "PHPWind", "vbulletin": "vBulletin", "woltlab": "WoltLab",
    },
)  # fmt: skip
FORUM_TITLES = Rule(
    "Words in <title> that suggest a thread.",
    {"powered by discuz": "Discuz!", "贴吧": "Baidu Tieba", "知恵袋": "Yahoo! Chiebukuro"},
)
THREAD_MARKUP = Rule(
    "Selectors that suggest a thread, on sites where a story is posted for the sake of its comments.",
    {".lemmy-site": "Lemmy", ".comments_subtree": "Lobsters"},
)
THREAD_URLS = Rule(
    "Patterns in the page's address that suggest a thread.",
    {
        r"[/.]tieba(?:[/.?]|-?\d)": "Baidu Tieba",
        r"[/.]zhidao(?:[/.?]|-?\d)": "Baidu Zhidao",
        "viewtopic": "phpBB",
        "viewthread": "Discuz!",
        "showtopic": "Invision Community",
        "showthread": "vBulletin",
        "[?&;]tid=": "Discuz!, MyBB",
        r"read\.php": "PHPWind, Phorum",
        r"read\.cgi": "5channel",
        "/t/": "Discourse",
        "/q/": "Stack Exchange",
        "/pull/": "GitHub",
        r"/pulls/\d": "Gitea",
        r"/merge_requests/\d": "GitLab",
        r"show_bug\.cgi": "Bugzilla",
        "/comments/": "Reddit",
        r"/item\?id=": "Hacker News",
    },
)

# What is not the main content

MANUAL_MENUS = Rule(
    "Words in a class or id. In a manual, a box of links with such a name is navigation.",
    {
        "navheader": "DocBook",
        "navfooter": "DocBook",
        "navpath": "Doxygen",
        "navbox": "MediaWiki",
        "sphinxsidebar": "Sphinx",
    },
)
MANUAL_FOOTERS = Rule(
    "Words in a class or id. A manual's short last box with such a name is its footer, even if it has few links.",
    {"navfooter": "DocBook"},
)
SIDEBAR_NOTES = Rule(
    "Selectors of a box that is called a sidebar, but is a note in the text.",
    {":is(.section,.sect1,.sect2,.chapter) > div.sidebar": "DocBook"},
)
SIDE_BOXES = Rule(
    "Words in the class or id of advertisements, share buttons and reply forms.",
    {
        "adsbygoogle": "Google AdSense",
        "bdsharebuttonbox": "Baidu Share",
        "outbrain": "Outbrain",
        "respond": "WordPress",
        "sharedaddy": "Jetpack",
        "taboola": "Taboola",
    },
)
CLOSED_MENUS = Rule(
    "Selectors of a menu or a dialog that has no role, and that its library's style sheet hides until a click.",
    {".ui.dropdown": "Semantic UI, Gitea", ".ui.modal": "Semantic UI, Gitea", ".dropdown-menu": "Bootstrap"},
)
RELEASE_LINKS = Rule(
    "Selectors of the link to a repository's latest release, which is kept with its list of files.",
    {'a[href*="/releases/tag/"]': "GitHub, Gitea"},
)
CONSENT_PANELS = Rule(
    "Words in the class or id of a cookie panel. It is long, plain prose, which the model takes for content.",
    {"cookiebot": "Cookiebot", "onetrust": "OneTrust"},
)
HEADING_CONTROLS = Rule(
    "Parts of a class. These controls stand inside a heading or a signature, and would be read as part of it.",
    {"editsection": "MediaWiki", "notable-traits": "rustdoc"},
)
AD_FRAMES = Rule(
    "Patterns in a frame's address, class or id. It is an advertisement or a tracker, and gets no link.",
    {
        "doubleclick": "Google Ad Manager",
        "safeframe": "Google Ad Manager",
        "syndication": "Google AdSense",
        "tagmanager": "Google Tag Manager",
        "plugins/(?:like|share|follow)": "Facebook",
    },
)

# Threads

POST_ATTACHMENTS = Rule(
    "Patterns in the class of a post's attachments, which are kept with its body.",
    {"attachbox": "phpBB", "pattl": "Discuz!"},
)
QUOTE_CONTROLS = Rule("The whole text of a button inside a post's body.", {"Click to expand...": "XenForo"})
PROFILE_URLS = Rule(
    "Patterns in a link to a member's profile, in lower case and after a slash. Its text is the post's author.",
    {
        "/space[/.?-]": "Discuz!",
        "action=profile": "Simple Machines Forum",
        "memberlist": "phpBB",
        "showuser": "Invision Community",
    },
)
POST_BODIES = Rule(
    "Patterns that open the class of a post's text. They tell a post that is short, or the only one.",
    {r"commtext\b": "Hacker News", r"t_f\b": "Discuz!", r"cooked\b": "Discourse", r"note-body\b": "GitLab"},
)
REPLY_INDENTS = Rule("Selectors of a spacer whose width tells how deep a reply is.", {"td.ind > img": "Hacker News"})
MERELY_TOP_ANSWERS = Rule(
    "Selectors of answers whose microdata calls the first one accepted, though nobody can accept one.",
    {".AnswerItem": "Zhihu"},
)

# Hidden text

HIDING_CLASSES = Rule(
    "Classes that hide an element, from a style sheet that is not fetched.",
    {"d-none": "Bootstrap", "is-hidden": "Bulma", "tw-hidden": "Gitea"},
)
HIDDEN_NOTES = Rule(
    "Selectors of a hidden element, which is shown if it is a footnote and ignored if it is an icon.",
    {".d-none": "Bootstrap"},
)
SCREEN_READER_CLASSES = Rule(
    "Classes of text that only a screen reader shows.", {"gl-sr-only": "GitLab", "screen-reader-text": "WordPress"}
)
ICON_NAMES = Rule(
    "Selectors of other text for screen readers, which names the icon in a table's cell.",
    {".a-offscreen": "Amazon", ".show-for-sr": "Foundation"},
)
ICON_SETS = Rule(
    "Patterns in the class of an icon, whose name may mean yes or no in a table.",
    {
        r"\bbi-": "Bootstrap Icons",
        r"\bfa-": "Font Awesome",
        r"\blucide-": "Lucide",
        r"\bmdi-": "Material Design Icons",
        r"\bri-": "Remix Icon",
        r"\bti-": "Tabler Icons",
    },
)
FADING_IN = Rule(
    "Selectors of an element that is transparent only until a script fades it in.",
    {"[data-w-id]": "Webflow", ".elementor-invisible": "Elementor", ".wow": "WOW.js"},
)
PANEL_TARGETS = Rule(
    "Attributes by which a tab or a button names the panel that it opens.", {"data-bs-target": "Bootstrap"}
)
TAB_ROWS = Rule("Parts of the class of a row of tabs that is not called one.", {"nav-pills": "Bootstrap"})
STREAMED_IDS = Rule(
    "Patterns for the id of hidden content that a script moves into place.", {r"\w*[SP]:[0-9a-f]+": "React"}
)
EMPTY_DATES = Rule(
    "Parts of the class of an element that a script fills with the date in its title.", {"timeago": "timeago"}
)
ENCODED_ADDRESSES = Rule(
    "Parts of the class of an email address that a script decodes.", {"__cf_email__": "Cloudflare"}
)
LAZY_IMAGES = Rule("Attributes that hold an image's address until it is loaded.", {"data-actualsrc": "Zhihu"})
EMBEDS = Rule(
    "Selectors of an embedded document that is not a frame. It becomes a link.",
    {"[pdfsrc]": "WebPlus", 'script[src^="https://gist."]': "GitHub Gist"},
)

# Code

CODE_CANDIDATES = Rule(
    "Parts of a class that may mean code. Only elements with these, or with 'code' or the like, are looked at.",
    {
        "ace_text": "Ace",
        "cm-content": "CodeMirror 6",
        "crayon-pre": "Crayon",
        "fragment": "Doxygen",
        "page_body": "gitweb",
        "hljs": "highlight.js",
        "literallayout": "DocBook",
        "prettyprint": "Code Prettify",
        "enlighter": "Enlighter",
        "view-lines": "Monaco",
    },
)
LINE_HOLDERS = Rule(
    "Selectors of a listing that has an element for each line, and no <pre>.",
    {
        ".ace_text-layer": "Ace",
        ".blockcode > div > ol": "Discuz!",
        ".cm-content": "CodeMirror 6",
        ".CodeMirror-code": "CodeMirror 5",
        ".crayon-pre": "Crayon",
        ".dp-highlighter > ol": "SyntaxHighlighter 1",
        ".enlighter-code > .enlighter": "Enlighter",
        ".lstlisting": "TeX4ht, HeVeA",
        ".ltx_listing": "LaTeXML",
        ".ql-code-block-container": "Quill",
        ".react-code-lines": "GitHub",
        ".SCodeFlow > table": "Scribble",
        ".syntaxhighlighter > .lines": "SyntaxHighlighter 2",
        ".syntaxhighlighter td.code": "SyntaxHighlighter 3",
        ".urvanov-syntax-highlighter-pre": "Urvanov Syntax Highlighter",
        ".view-lines": "Monaco",
        "div.csharpcode": "CSharpFormat",
        "div.page_body:has(> div.pre)": "gitweb",
        "div.fragment:has(> div.line)": "Doxygen",
        "table.highlight:has([class*=code],[class*=line])": "GitHub",
    },
)
LINE_HOLDER_WRAPPERS = Rule(
    "Selectors of the box around such a listing, where only the box has a class.",
    {
        "blockquote.SCodeFlow": "Scribble",
        "div.blockcode": "Discuz!",
        "div.dp-highlighter": "SyntaxHighlighter 1",
        "div.syntaxhighlighter": "SyntaxHighlighter 2",
    },
)
CODE_LINES = Rule(
    "Patterns in the class of one line of a listing.", {r"blob-code\b": "GitHub", r"lines-code\b": "Gitea"}
)
CODE_BOXES = Rule(
    "Words in the class of a box that is a listing if its text reads as code.",
    {
        "codecolorer": "CodeColorer",
        "hljs": "highlight.js",
        "literallayout": "DocBook",
        "prettyprint": "Code Prettify",
        "programlisting": "DocBook",
    },
)
CODE_TEXTAREAS = Rule(
    "Selectors of a text field that a script shows as a listing.", {"textarea[name=code]": "SyntaxHighlighter 1"}
)
BLOCK_CODE = Rule(
    "Selectors of a <code> that is a listing, even with one line.",
    {".bbc_code": "Simple Machines Forum", ".codeblock code": "MyBB", ".codebox code": "phpBB"},
)
INLINE_CODE = Rule("Selectors of a <code> that is inline, even with a newline in it.", {".literal": "Sphinx"})
SIGNATURES = Rule("Selectors of a term that is a function's signature, and is written as code.", {"dt.sig": "Sphinx"})
EDITOR_PARTS = Rule(
    "Parts of a class. An editor measures its font or numbers its lines in these, apart from its code.",
    {"codemirror-measure": "CodeMirror 5", "margin-view-overlays": "Monaco"},
)
LISTING_TOOLTIPS = Rule("Selectors of tooltips among the lines of a listing that has no <pre>.", {".ttc": "Doxygen"})
PRE_TOOLTIPS = Rule("Selectors of tooltips inside a <pre>.", {".twoslash-popup-container": "Twoslash"})
LISTING_COPIES = Rule(
    "Selectors of a second copy of a listing.", {".enlighter-origin": "Enlighter", ".enlighter-raw": "Enlighter"}
)
LINE_NUMBERS = Rule(
    "Patterns in the class of line numbers, which are dropped.",
    {
        r"blob-nums?\b": "GitHub",
        r"crayon-nums?\b": "Crayon",
        r"\blnr\b": "Vim",
        r"\blnt\b": "Chroma",
    },
)
LINE_NUMBER_CELLS = Rule("Selectors of a cell beside a listing that may hold its line numbers.", {".lntd": "Chroma"})
NUMBER_TOKENS = Rule(
    "Selectors of a number that is part of the code, so that 1, 2, 3 on successive lines are not dropped.",
    {
        ".cm-number": "CodeMirror",
        ".dv": "Pandoc",
        ".hljs-number": "highlight.js",
        ".lit": "Code Prettify",
        ".m": "Pygments",
        ".mi": "Pygments",
        ".nu0": "GeSHi",
        ".pl-c1": "GitHub",
        ".token": "Prism",
    },
)
LANGUAGE_PREFIXES = Rule(
    "Patterns for what stands before a listing's language in its class.",
    {
        r"\bbrush: ?": "SyntaxHighlighter",
        r"\bhighlight-source-": "GitHub",
        r"\bsourcecode ": "Pandoc",
        r"\bsrc src-": "Org mode",
        r"^hljs (?=\w+$)": "highlight.js",
    },
)
TOOLBAR_WORDS = Rule(
    "Patterns in the text of a listing's toolbar, which is dropped.",
    {r"\bcontent_copy\b": "Material Icons", "登录后": "CSDN", "解读": "Juejin"},
)

# Diffs

DIFF_MARKERS = Rule(
    "Attributes whose value is a line's sign, or a word for it.",
    {"data-code-marker": "GitHub", "data-line-type": "Gitea", "data-type-marker": "Gitea"},
)
DIFF_BOXES = Rule(
    "Selectors of a diff that is no table, and whose lines are not its own children.",
    {".diff-grid": "GitLab", "div.patch": "gitweb"},
)
DIFF_LINES = Rule("Selectors of one line in such a box.", {"div.line_content": "GitLab", ".patch div.diff": "gitweb"})
DIFF_COPIES = Rule(
    "Selectors of the second copy of an unchanged line, or of the blank across from a change, in a box with two sides.",
    {".line_content:is(.right-side:not(.new),.empty-cell)": "GitLab", ".ctx > .new": "gitweb"},
)

# Formulas. How MathJax and KaTeX lay a formula out is decoded in maths.py and mathml.py.

TEX_TAGS = Rule(
    "Tags whose text is TeX.",
    {
        "d-math": "Distill",
        "embed-katex": "Zenn",
        "math-renderer": "GitHub",
        "mathjax": "Socratic",
        "tex-math": "JATS",
    },
)
TEX_ELEMENTS = Rule(
    "Selectors of an element whose text is TeX, even if it reads as words.",
    {
        ".katex-eq": "KaTeX for WordPress",
        ".math.display": "Pandoc",
        ".math.inline": "Pandoc",
        ".wp-katex-eq": "WP-KaTeX",
    },
)
FORMULA_CANDIDATES = Rule(
    "Parts of a class that may mean a formula, and lack the word 'math' or the like.", {"mjpage": "mathjax-node-page"}
)
FORMULA_CLASSES = Rule(
    "Words in the class of a formula.",
    {
        "arithmatex": "PyMdown Extensions",
        "formuladsp": "Doxygen",
        "formulainl": "Doxygen",
        "katex": "KaTeX",
        "mathjax": "MathJax",
        "mathquill": "MathQuill",
        "mjpage": "mathjax-node-page",
    },
)
FORMULA_DRAWINGS = Rule(
    "Selectors of a box that holds a formula's source and a drawing of it. The whole box is replaced.",
    {
        ".katex": "KaTeX",
        ".katex--display": "StackEdit, CSDN",
        ".katex--inline": "StackEdit, CSDN",
        ".katex-display": "KaTeX",
        ".MathJax": "MathJax 2",
        ".MathJax_CHTML": "MathJax 2",
        ".MathJax_Display": "MathJax 2",
        ".MathJax_SVG": "MathJax 2",
        ".mjx-chtml": "MathJax 2",
        ".mwe-math-element": "MediaWiki",
        "mjx-container": "MathJax 3",
    },
)
DISPLAYED_FORMULAS = Rule(
    "Selectors of a formula that stands on a line of its own.",
    {"[data-eeimg='2']": "Zhihu", "[data-formula-type*=block]": "WeChat"},
)
FORMULA_IMAGES = Rule("Selectors of an image whose alt text is TeX.", {"[class^=mwe-math]": "MediaWiki"})
FORMULA_SERVICES = Rule(
    "Patterns in an image's address, before the query whose parameter holds its TeX.", {"cht=tx": "Google Charts"}
)
FORMULA_QUERIES = Rule(
    "Patterns in an image's address, before a query that is all TeX.",
    {r"latex\.[\w.]{1,30}/(?:eq|\w+\.image)": "CodeCogs", r"tex\.cgi": "mimeTeX"},
)
FORMULAS_IN_JSON = Rule(
    "Selectors of a formula whose TeX is in the JSON of its data-attrs.",
    {"[data-component-name=LatexBlockToDOM]": "Substack"},
)
EQUATION_NUMBERS = Rule("Selectors of an equation's number, which is moved out of its TeX.", {".eqno": "Sphinx"})
TEX_WRAPPERS = Rule("Selectors of a wrapper around a formula's TeX that means nothing.", {".nolink": "Moodle"})

# Footnotes

NOTE_ID_PREFIXES = Rule("What is put before a note's id, and not before the link to it.", {"user-content-": "GitHub"})
NOTE_MARKS = Rule(
    "Words in the name or target of a link that is a footnote's mark.",
    {"edn": "Microsoft Word", "ftn": "Microsoft Word"},
)
NOTE_BACKLINKS = Rule(
    "Selectors of a note's link back to its mark, which is dropped.", {".reversefootnote": "kramdown"}
)
NOTE_NUMBERS = Rule("Selectors of a note's own number, which its label replaces.", {".footnote-number": "Substack"})
INLINE_NOTES = Rule(
    "Selectors of a note that stands inside its sentence.", {"d-footnote": "Distill", "sup[data-text]": "Zhihu"}
)
POPUP_NOTES = Rule("Parts of the class of a hidden note that follows its mark.", {"refbody": "xkcd's What If?"})
NOTE_ATTRIBUTES = Rule(
    "Attributes of a mark that hold its note.", {"data-bigfoot-footnote": "Bigfoot", "data-bs-content": "Bootstrap"}
)

# Title, author and date

TITLE_CONTROLS = Rule(
    "Selectors of a control inside a headline, which is no part of the title.", {".headerlink": "Sphinx"}
)
AUTHOR_META = Rule(
    "Names of <meta> elements that hold the author.",
    {"parsely-author": "Parse.ly", "sailthru.author": "Sailthru", "byl": "The New York Times"},
)
FALSE_AUTHORS = Rule("Patterns in a <meta name=author> that names the software.", {"Discuz": "Discuz!"})
PUBLISHED_META = Rule(
    "Patterns for the name of a <meta> element that holds the date of publication.",
    {"apub:time": "Chinese news sites", "weibo: ?article:create_at": "Weibo"},
)
DATE_META = Rule(
    "Patterns for the name of a <meta> element whose date is used if there is no better one.",
    {r"ms\.date": "Microsoft Learn", r"sailthru\.date": "Sailthru"},
)
SCRIPTED_DATES = Rule("Patterns for the name of a script's variable that holds the date.", {"createTime": "WeChat"})
POSTER_URLS = Rule(
    "Patterns in the address of a thread, whose author is its first poster.",
    {"showthread": "vBulletin", "viewthread": "Discuz!", "viewtopic": "phpBB", "/t[/-]": "Discourse"},
)
POSTERS = Rule(
    "Selectors of the name of a post's author.",
    {
        ".authi > a.xw1": "Discuz!",
        ".poster h4": "Simple Machines Forum",
        ".postleft dt > strong": "FluxBB",
        ".postprofile a:is(.username,.username-coloured)": "phpBB",
        "a.bigusername": "vBulletin",
    },
)

# Pages that are not the content

CHALLENGE_TEXTS = Rule(
    "Patterns in the text of a bot challenge.",
    {
        "checking if the site connection": "Cloudflare",
        "enable javascript and cookies to continue": "Cloudflare",
        "performing security verification": "Cloudflare",
        "press (?:&|and) hold to": "HUMAN (PerimeterX)",
        "unusual traffic from your": "Google",
        "当前环境(?:存在)?异常": "WeChat",
    },
)
CHALLENGE_TITLES = Rule(
    "Patterns for the start of a bot challenge's title.",
    {
        "attention required": "Cloudflare",
        "just a moment": "Cloudflare",
        "pardon our interruption": "Imperva",
        "robot check": "Amazon",
    },
)
CHALLENGE_SCRIPTS = Rule(
    "Patterns in the source of a bot challenge that has no text.",
    {
        "_cf_chl_opt": "Cloudflare",
        "_Incapsula_Resource": "Imperva",
        "awsWafCookie": "AWS WAF",
        r"captcha-delivery\.com": "DataDome",
        "cf-turnstile": "Cloudflare",
        "px-captcha": "HUMAN (PerimeterX)",
    },
)
APP_ROOT_IDS = Rule("Ids of the element that a script fills with the page.", {"__next": "Next.js", "__nuxt": "Nuxt"})
APP_ROOT_TAGS = Rule("Patterns for the tag of such an element.", {"<app-root": "Angular"})
PASSIVE_SCRIPTS = Rule(
    "Patterns in the tag of a script that adds no content, so that a short page with it does not need JavaScript.",
    {
        "gtag": "Google Analytics",
        r"hm\.baidu": "Baidu Tongji",
        "mathjax": "MathJax",
        "matomo": "Matomo",
        "plausible": "Plausible",
        "tagmanager": "Google Tag Manager",
    },
)
PASSIVE_FRAMES = Rule(
    "Patterns in the tag of a frame that holds no text, for the same reason.",
    {"tagmanager": "Google Tag Manager", "vimeo": "Vimeo", "youtube": "YouTube"},
)
