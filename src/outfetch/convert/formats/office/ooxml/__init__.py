"""Office Open XML (ECMA-376): the files of Word, Excel and PowerPoint since 2007."""
