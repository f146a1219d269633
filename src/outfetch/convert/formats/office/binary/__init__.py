"""The binary files of Word, Excel and PowerPoint, after Microsoft's MS-DOC, MS-XLS, MS-XLSB and MS-PPT."""
